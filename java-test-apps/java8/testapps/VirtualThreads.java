package testapps;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Computes and allocates on virtual threads that often change carriers. Needs Java 21. */
public final class VirtualThreads {
  private static final int THREADS = 40;
  private static final int STEPS = 20;
  private static final int SMALL_BYTES = 1000;
  private static final int SMALL_PER_STEP = 500;
  private static final int LARGE_BYTES = 8_000_000;
  private static final int ARRAY_HEADER_BYTES = 16;

  private static volatile Object escaped;

  private VirtualThreads() {}

  public static void main(String[] args) throws Exception {
    runAll();
    Report.put("allocateSmall", (long) THREADS * STEPS * SMALL_PER_STEP * SMALL_BYTES);
    Report.put("allocateLarge", (long) THREADS * LARGE_BYTES);
  }

  static void runAll() throws Exception {
    // By reflection, so that any JDK can compile this.
    ExecutorService executor =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<Future<Void>> results = new ArrayList<>();
    for (int i = 0; i < THREADS / 2; i++) {
      results.add(executor.submit(VirtualThreads::copyingTask));
      results.add(executor.submit(VirtualThreads::callingTask));
    }
    for (Future<Void> result : results) {
      result.get();
    }
    executor.shutdown();
  }

  private static Void copyingTask() throws InterruptedException {
    for (int step = 0; step < STEPS; step++) {
      Workloads.copies();
      allocateSmall();
      Thread.sleep(1);
    }
    allocateLarge();
    return null;
  }

  private static Void callingTask() {
    for (int step = 0; step < STEPS; step++) {
      Workloads.megamorphic();
      allocateSmall();
      Thread.yield();
    }
    allocateLarge();
    return null;
  }

  private static void allocateSmall() {
    for (int i = 0; i < SMALL_PER_STEP; i++) {
      escaped = new byte[SMALL_BYTES - ARRAY_HEADER_BYTES];
    }
  }

  private static void allocateLarge() {
    escaped = new byte[LARGE_BYTES - ARRAY_HEADER_BYTES];
  }
}
