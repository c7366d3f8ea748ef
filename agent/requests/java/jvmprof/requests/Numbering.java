package jvmprof.requests;

import java.util.concurrent.atomic.AtomicLongArray;

/** Numbers hashes from 1. Finding takes no lock; to add, hold this object's lock. */
final class Numbering {
  private final AtomicLongArray hashes;
  private final int[] numbers;
  private volatile int count;

  Numbering(int capacity) {
    numbers = new int[4 * Integer.highestOneBit(capacity)];
    hashes = new AtomicLongArray(numbers.length);
  }

  int count() {
    return count;
  }

  /** Returns 0 if the hash, which is not 0 itself, has no number. */
  int find(long hash) {
    int place = placeOf(hash);
    return hashes.get(place) == hash ? numbers[place] : 0;
  }

  /** Gives a new hash the number after {@link #count}, which must be below the capacity. */
  void add(long hash) {
    int place = placeOf(hash);
    numbers[place] = ++count;
    hashes.set(place, hash);
  }

  private int placeOf(long hash) {
    int mask = numbers.length - 1;
    int place = (int) (hash >>> Integer.SIZE) & mask;
    for (long held; (held = hashes.get(place)) != 0 && held != hash; ) {
      place = place + 1 & mask;
    }
    return place;
  }
}
