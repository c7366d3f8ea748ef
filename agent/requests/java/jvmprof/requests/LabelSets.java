package jvmprof.requests;

/** Gives numbers to the sets of labels that the API puts on samples. 0 is the empty set. */
final class LabelSets {
  private final int capacity;
  private final Numbering numbering;
  private boolean hasOverflowed;

  LabelSets(int capacity) {
    this.capacity = capacity;
    numbering = new Numbering(capacity);
  }

  /** The set `outer` with one more label, or `outer` itself if there is no room. */
  int with(Spelling spelling, int outer, String key, String value) {
    long keyHash = spelling.start(false).add(key).hash() * (2L * outer + 1);
    long valueHash = spelling.start(false).add(value).hash();
    long hash = Long.rotateLeft(keyHash, Integer.SIZE - 1) + valueHash | 1;
    int number = numbering.find(hash);
    if (number == 0 && !hasOverflowed) {
      String shortKey = spelling.start(true).add(key).text();
      number = add(hash, outer, shortKey, spelling.start(true).add(value).text());
    }
    return number != 0 ? number : outer;
  }

  private int add(long hash, int outer, String key, String value) {
    synchronized (numbering) {
      if (numbering.find(hash) == 0 && numbering.count() < capacity) {
        Natives.defineLabels(numbering.count() + 1, outer, key, value);
        numbering.add(hash);
      } else if (numbering.count() == capacity) {
        hasOverflowed = true;
        Natives.caveat(
            "the program used more than "
                + capacity
                + " combinations of labels; samples lack the labels of later ones");
      }
      return numbering.find(hash);
    }
  }
}
