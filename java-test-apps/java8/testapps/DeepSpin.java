package testapps;

/**
 * Does a fixed amount of work under a stack of 15,000 frames, and reports the thread's CPU time.
 *
 * <p>Usage: {@code DeepSpin MILLIONS_OF_STEPS}.
 */
public final class DeepSpin {
  private static final int DEPTH = 15_000;
  private static final long STACK_BYTES = 64 << 20;

  private static volatile long sink;

  private DeepSpin() {}

  public static void main(String[] args) throws InterruptedException {
    long steps = Long.parseLong(args[0]) * 1_000_000;
    Thread thread = new Thread(null, () -> descend(DEPTH, steps), "deep", STACK_BYTES);
    thread.start();
    thread.join();
  }

  private static void descend(int depth, long steps) {
    if (depth > 0) {
      descend(depth - 1, steps);
      return;
    }
    for (long i = 0; i < steps; i++) {
      sink++;
    }
    Report.put("cpu", Meter.threadCpu());
  }
}
