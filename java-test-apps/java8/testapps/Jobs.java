package testapps;

import java.util.function.IntUnaryOperator;

/** Methods for trace=, in the shapes that are hard on changed bytecode. It uses only java.*. */
public final class Jobs implements IntUnaryOperator {
  private static volatile Object escaped;

  /** The compiler gives it no bridge method, and {@link Named#compareTo} one. */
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

  static int bottomless(int depth) {
    return bottomless(depth + 1) + 1;
  }

  static void outer(int bytes) {
    escaped = new byte[bytes];
    inner(bytes);
  }

  static void inner(int bytes) {
    escaped = new byte[bytes];
  }

  /** A nested class. */
  static final class Named implements Comparable<String> {
    @Override
    public int compareTo(String other) {
      return other.length();
    }
  }
}
