package testapps;

import java.util.function.IntUnaryOperator;

/** Methods for trace=, in the shapes that are hard on changed bytecode. It uses only java.*. */
public final class Jobs implements IntUnaryOperator {
  private static final int CALLS_NEAR_THE_END = 1000;

  private static volatile Object escaped;
  private static int callsLeft;

  @Override
  public int applyAsInt(int value) {
    return value + 1;
  }

  static long overloaded(long count, double step) {
    while (count > 100) {
      count /= 2;
    }
    double sum = 0;
    for (long i = 0; i < count; i++) {
      sum += step;
    }
    return (long) sum;
  }

  synchronized String overloaded(String text) {
    try {
      synchronized (text) {
        return Integer.toHexString(Integer.parseInt(text));
      }
    } catch (NumberFormatException handled) {
      return "original";
    } finally {
      escaped = text;
    }
  }

  static int recursive(int depth) {
    return depth < 2 ? depth : recursive(depth - 1) + recursive(depth - 2);
  }

  static void failing() {
    throw new IllegalStateException("planted");
  }

  /** Calls a traced method with every amount of stack left, from none. */
  static void overflow() {
    try {
      overflow();
    } catch (StackOverflowError full) {
      callsLeft = CALLS_NEAR_THE_END;
    }
    if (callsLeft > 0) {
      callsLeft--;
      inner(0);
    }
  }

  static void outer(int bytes) {
    escaped = new byte[bytes];
    inner(bytes);
  }

  static void inner(int bytes) {
    escaped = new byte[bytes];
  }

  /** A nested class, whose method has a bridge method. */
  static final class Named implements Comparable<String> {
    @Override
    public int compareTo(String other) {
      return other.length();
    }
  }
}
