package jvmprof.requests;

/** Makes each call of a trace= method a request. Its overloads share one hook. */
final class TraceHook extends Hook {
  private final String name;
  private int nameNumber;

  /** The code stays changed, but a later recording that does not ask for it leaves it idle. */
  private volatile Recording recording;

  TraceHook(String name) {
    this.name = name;
  }

  void enableFor(Recording current) {
    if (current != null) {
      nameNumber = current.names.ofText(new Spelling(), name, Names.Trust.CHOSEN);
      recording = current;
    }
  }

  /** A recursive call is a part of the outermost one. */
  @Override
  protected Object enter(Object self, Object first, Object second, Object third) {
    Worker worker = recording == Recording.current ? Worker.current() : null;
    Request request = worker != null && worker.find(this) == null ? worker.newRequest() : null;
    if (request == null) {
      return null;
    }
    request.name = nameNumber;
    return worker.visit(this, request);
  }
}
