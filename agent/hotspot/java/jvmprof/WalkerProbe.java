package jvmprof;

/** Builds the stacks on which the agent checks its walker. The compilers inline these methods. */
final class WalkerProbe {
  private WalkerProbe() {}

  static int outer(int depth) {
    return depth > 0 ? middle(depth) + 1 : inner(depth) + 2;
  }

  private static int middle(int depth) {
    return 3 * depth + inner(depth);
  }

  private static int inner(int depth) {
    return descend(depth) + depth;
  }

  /** Calls outer with one less. At 0, it compares the walker's stack with the JVM's. */
  private static native int descend(int depth);
}
