package jvmprof.requests;

import java.lang.ref.WeakReference;

/**
 * What was found for the first class that was asked about. Most programs have only one, and this
 * spares them the cache misses of a ClassValue.
 */
final class FirstFound<T> extends WeakReference<T> {
  private final int classHash;

  FirstFound(Class<?> type, T value) {
    super(value);
    classHash = System.identityHashCode(type);
  }

  /**
   * Null for nearly every other class. The reference is not read for those, as a concurrent
   * collector keeps what was read, and so could never unload the first class under traffic.
   */
  T guessFor(Class<?> type) {
    return System.identityHashCode(type) == classHash ? get() : null;
  }
}
