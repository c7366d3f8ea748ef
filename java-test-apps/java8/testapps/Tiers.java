package testapps;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Spends the same CPU time in each of three methods, which the JVM's flags put into tiers. */
public final class Tiers {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static long sink;

  private Tiers() {}

  static long first(long value) {
    for (int i = 0; i < 20_000; i++) {
      value = value * 31 + (value >>> 7);
    }
    return value;
  }

  static long second(long value) {
    for (int i = 0; i < 20_000; i++) {
      value = value * 37 + (value >>> 9);
    }
    return value;
  }

  static long small(long value) {
    for (int i = 0; i < 20_000; i++) {
      value = value * 41 + (value >>> 11);
    }
    return value;
  }

  static long third(long value) {
    return small(value) + 1;
  }

  static long run(int method) {
    return method == 0 ? first(sink) : method == 1 ? second(sink) : third(sink);
  }

  /** The argument is the milliseconds for each method. */
  public static void main(String[] arguments) {
    for (int method = 0; method < 3; method++) {
      long end = THREADS.getCurrentThreadCpuTime() + Long.parseLong(arguments[0]) * 1_000_000;
      while (THREADS.getCurrentThreadCpuTime() < end) {
        for (int i = 0; i < 10; i++) {
          sink += run(method);
        }
      }
    }
  }
}
