package testapps;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/**
 * Measures, from inside the JVM, what a profiler costs it. Medians of many short pieces of work
 * keep a noisy machine out of the figures.
 *
 * <p>Usage: {@code Cost cpu [EMPTY_HANDLER_NANOS]}, {@code Cost alloc MEGABYTES}, {@code Cost idle
 * THREADS}, {@code Cost asleep THREADS}, or {@code Cost exit}.
 */
public final class Cost {
  private static final int FRAMES = 64;
  private static final int FRAMES_BESIDE_RECURSION = 6;
  private static final int SETTLE_MILLIS = 1000;
  private static final int MEASURE_MILLIS = 2000;
  private static final int PIECES_PER_DESCENT = 100;
  private static final int ROUNDS_PER_PIECE = 4000;
  private static final int SHORTEST_INTERRUPTION_NANOS = 2000;
  private static final int MAX_PIECES = 2_000_000;
  private static final int OBJECT_BYTES = 256;
  private static final int BATCH_MEGABYTES = 50;
  private static final int WARM_UP_BATCHES = 10;

  private static int[] pieceNanos;
  private static int pieces;
  private static volatile long number;
  private static Object escaped;

  private Cost() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("exit")) {
      return;
    }
    System.loadLibrary("cost");
    if (args[0].equals("cpu")) {
      if (args.length > 1) {
        startEmptyHandler(Long.parseLong(args[1]));
      }
      measureInterruptions();
    } else if (args[0].equals("alloc")) {
      measureAllocation(Integer.parseInt(args[1]) / BATCH_MEGABYTES);
    } else if (args[0].equals("asleep")) {
      measureIdle(Integer.parseInt(args[1]), () -> Thread.sleep(Long.MAX_VALUE));
    } else {
      measureIdle(Integer.parseInt(args[1]), new CountDownLatch(1)::await);
    }
  }

  private static native long processCpu();

  /** Has a perf event interrupt the calling thread with a signal whose handler is empty. */
  private static native void startEmptyHandler(long intervalNanos);

  private static long otherThreadsCpu() {
    return processCpu() - Meter.threadCpu();
  }

  /** Reports how much longer a piece of work takes when it is interrupted, and how often it is. */
  private static void measureInterruptions() throws Exception {
    pieceNanos = new int[MAX_PIECES];
    Arrays.fill(pieceNanos, 1);
    Tasks.Task step = () -> descend(FRAMES - FRAMES_BESIDE_RECURSION, Cost::timePieces);
    Tasks.repeatForCpuMillis(SETTLE_MILLIS / 2, step);
    pieces = 0;
    long others = otherThreadsCpu();
    Tasks.repeatForCpuMillis(MEASURE_MILLIS, step);
    Report.put("others", otherThreadsCpu() - others);
    Report.put("thread", MEASURE_MILLIS * 1_000_000L);

    Arrays.sort(pieceNanos, 0, pieces);
    int usual = pieceNanos[pieces / 2];
    int first = pieces / 2;
    while (first < pieces - 1 && pieceNanos[first] < usual * 3 / 2 + SHORTEST_INTERRUPTION_NANOS) {
      first++;
    }
    Report.put("interruptions", pieces - first);
    Report.put("interruption", pieceNanos[(first + pieces) / 2] - usual);
  }

  private static void timePieces() {
    long start = System.nanoTime();
    for (int i = 0; i < PIECES_PER_DESCENT && pieces < MAX_PIECES; i++) {
      long state = number;
      for (int round = 0; round < ROUNDS_PER_PIECE; round++) {
        state = state * 31 + (state >>> 7);
      }
      number = state + 1;
      long end = System.nanoTime();
      pieceNanos[pieces++] = (int) (end - start);
      start = end;
    }
  }

  /**
   * Reports the CPU time for each gigabyte: of this thread, and of all others. Every batch has a
   * hundred samples or more and noise only adds, so the first decile of the batches is taken.
   */
  private static void measureAllocation(int batches) throws Exception {
    for (int i = 0; i < WARM_UP_BATCHES; i++) {
      timeBatch();
    }
    long[] batchNanos = new long[batches];
    long others = otherThreadsCpu();
    for (int i = 0; i < batches; i++) {
      batchNanos[i] = timeBatch();
    }
    long batchesPerGigabyte = 1000 / BATCH_MEGABYTES;
    Report.put("others", (otherThreadsCpu() - others) * batchesPerGigabyte / batches);
    Arrays.sort(batchNanos);
    Report.put("thread", batchNanos[batches / 10] * batchesPerGigabyte);
    Report.put("allocated", Meter.threadAllocated());
  }

  private static long timeBatch() throws Exception {
    long start = Meter.threadCpu();
    for (int i = 0; i < BATCH_MEGABYTES * 10; i++) {
      descend(FRAMES - FRAMES_BESIDE_RECURSION, Cost::allocateTenthOfMegabyte);
    }
    return Meter.threadCpu() - start;
  }

  private static void allocateTenthOfMegabyte() {
    for (int i = 0; i < 100_000 / OBJECT_BYTES; i++) {
      escaped = new byte[OBJECT_BYTES - 16];
    }
  }

  /** Reports the CPU time of the process for each second in which it has nothing to do. */
  private static void measureIdle(int threads, Tasks.Task wait) throws InterruptedException {
    for (int i = 0; i < threads; i++) {
      Tasks.start("idle", wait);
    }
    Thread.sleep(SETTLE_MILLIS * 3 / 2);
    long start = processCpu();
    Thread.sleep(MEASURE_MILLIS);
    Report.put("process", (processCpu() - start) * 1000 / MEASURE_MILLIS);
    System.exit(0);
  }

  private static void descend(int frames, Tasks.Task bottom) throws Exception {
    if (frames > 1) {
      descend(frames - 1, bottom);
    } else {
      bottom.run();
    }
  }
}
