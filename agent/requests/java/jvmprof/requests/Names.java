package jvmprof.requests;

/** Gives the names of requests their numbers, up to a limit. 0 stands for no name. */
final class Names {
  /** The number of the name that requests share once there is no room for theirs. */
  static final int OTHER = 1;

  /** How full the table may be for a name to be added, so that a client cannot crowd it. */
  enum Trust {
    /** A path that may yet be replaced by a route, or that the server did not know. */
    DOUBTFUL(20),
    /** A path that the server answered. */
    SERVED(80),
    /** A name from the program or the options. */
    CHOSEN(100);

    final int percentFull;

    Trust(int percentFull) {
      this.percentFull = percentFull;
    }
  }

  private final int capacity;
  private final Numbering numbering;

  Names(int capacity) {
    this.capacity = capacity;
    numbering = new Numbering(capacity);
    ofText(new Spelling(), "[other requests]", Trust.CHOSEN);
  }

  int ofText(Spelling spelling, String text, Trust trust) {
    int number = numbering.find(spelling.start(false).add(text).hash());
    return number != 0 || !hasRoom(trust) ? number : add(spelling.start(true).add(text), trust);
  }

  int ofPath(Spelling spelling, String method, String uri, Trust trust) {
    int number = numbering.find(spelling.start(false).addHttpMethod(method).addPath(uri).hash());
    return number != 0 || !hasRoom(trust)
        ? number
        : add(spelling.start(true).addHttpMethod(method).addPath(uri), trust);
  }

  int ofRoute(Spelling spelling, String method, String prefix, String route) {
    spelling.start(false).addHttpMethod(method).add(prefix).add(route);
    int number = numbering.find(spelling.hash());
    return number != 0 || !hasRoom(Trust.CHOSEN)
        ? number
        : add(spelling.start(true).addHttpMethod(method).add(prefix).add(route), Trust.CHOSEN);
  }

  private boolean hasRoom(Trust trust) {
    return numbering.count() * 100 < capacity * trust.percentFull;
  }

  private int add(Spelling spelling, Trust trust) {
    synchronized (numbering) {
      if (numbering.find(spelling.hash()) == 0 && hasRoom(trust)) {
        Natives.defineName(numbering.count() + 1, spelling.text());
        numbering.add(spelling.hash());
      }
      return numbering.find(spelling.hash());
    }
  }
}
