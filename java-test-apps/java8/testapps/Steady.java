package testapps;

import java.io.IOException;

/**
 * Computes, allocates and sleeps at a gentle, even pace. Prints "ready" when it has begun.
 *
 * <p>Usage: {@code Steady [SECONDS]}. Without a time it runs until its standard input closes. On a
 * busy machine it runs over its time, until it has done half of the work of an idle one.
 */
public final class Steady {
  private static final long BURST_NANOS = 2_000_000;
  private static final long REST_MILLIS = 6;
  private static final int LEAST_BURSTS_PER_SECOND = 60;
  private static final int ARRAYS_PER_BURST = 500;
  private static final int ARRAY_BYTES = 1000;

  private static volatile boolean stopped;
  private static volatile long number;
  private static volatile Object object;

  private Steady() {}

  public static void main(String[] args) throws InterruptedException, IOException {
    double seconds = args.length > 0 ? Double.parseDouble(args[0]) : 0;
    Thread worker = new Thread(() -> work((long) (seconds * LEAST_BURSTS_PER_SECOND)), "steady");
    long start = System.nanoTime();
    worker.start();
    System.out.println("ready");
    if (args.length > 0) {
      Thread.sleep((long) (seconds * 1000));
    } else {
      while (System.in.read() >= 0) {
        continue;
      }
    }
    stopped = true;
    worker.join();
    Report.put("start to join", System.nanoTime() - start);
  }

  private static void work(long leastBursts) {
    long start = System.nanoTime();
    for (long burst = 0; !stopped || burst < leastBursts; burst++) {
      compute();
      allocate();
      rest();
    }
    Report.put("cpu", Meter.threadCpu());
    Report.put("allocated", Meter.threadAllocated());
    Report.put("lifetime", System.nanoTime() - start); // last, as Meter is slow to load
  }

  private static void compute() {
    long end = System.nanoTime() + BURST_NANOS;
    long state = number;
    while (System.nanoTime() < end) {
      for (int i = 0; i < 1000; i++) {
        state = state * 31 + (state >>> 7) + i;
      }
    }
    number = state;
  }

  private static void allocate() {
    for (int i = 0; i < ARRAYS_PER_BURST; i++) {
      object = new byte[ARRAY_BYTES];
    }
  }

  private static void rest() {
    try {
      Thread.sleep(REST_MILLIS);
    } catch (InterruptedException e) {
      throw new IllegalStateException("sleep was interrupted", e);
    }
  }
}
