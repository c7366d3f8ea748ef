package testapps;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import jvmprof.Profiler;

/**
 * Measures what requests cost, for bench/requests_bench.py.
 *
 * <p>Usage: {@code RequestCost calls DEPTH}, {@code RequestCost switches} or {@code RequestCost
 * paced SECONDS}.
 */
@SuppressWarnings("try") // a scope is only there to be closed
public final class RequestCost {
  private static final int BATCHES = 41;
  private static final int CALLS_PER_BATCH = 5000;
  private static final int SPACED_CALLS = 20_001;
  private static final long SPACING_NS = 20_000;
  private static final int SWITCH_BATCHES = 2001;
  private static final int SWITCHES_PER_BATCH = 100;
  private static final int PACED_THREADS = 8;
  private static final long PACED_GAP_NS = 1_000_000_000L * PACED_THREADS / 50_000;
  private static final int PACED_NAMES = 10;
  private static final int PACED_MEAN_BYTES = 4096;
  private static final long PACED_MEAN_WORK_NS = 10_000;

  private static volatile Object escaped;

  private RequestCost() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("calls")) {
      descend(Integer.parseInt(args[1]));
    } else if (args[0].equals("switches")) {
      switches();
    } else {
      paced(Tasks.deadline(args[1]));
    }
  }

  private static void descend(int frames) throws Exception {
    if (frames > 0) {
      descend(frames - 1);
      return;
    }
    Report.put("adjacent", medianCpuPicos(RequestCost::adjacentCalls, CALLS_PER_BATCH));
    long[] overheads = new long[SPACED_CALLS];
    for (int i = 0; i < SPACED_CALLS; i++) {
      spin(SPACING_NS);
      long start = System.nanoTime();
      long inside = traced(SPACING_NS);
      overheads[i] = System.nanoTime() - start - inside;
    }
    Report.put("spaced", 1000 * median(overheads));
  }

  private static void adjacentCalls() {
    for (int i = 0; i < CALLS_PER_BATCH; i++) {
      traced(0);
    }
  }

  /** The method for trace=. Returns how long its own code took. */
  static long traced(long busyNs) {
    return busyNs > 0 ? spin(busyNs) : 0;
  }

  private static long spin(long lengthNs) {
    long start = System.nanoTime();
    long elapsed = 0;
    while (elapsed < lengthNs) {
      elapsed = System.nanoTime() - start;
    }
    return elapsed;
  }

  private static long medianCpuPicos(Tasks.Task batch, int steps) throws Exception {
    long[] costs = new long[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
      long before = Meter.threadCpu();
      batch.run();
      costs[i] = 1000 * (Meter.threadCpu() - before) / steps;
    }
    return median(costs);
  }

  private static long median(long[] values) {
    Arrays.sort(values);
    return values[values.length / 2];
  }

  /** A virtual thread yields: before any request, and then in turns outside and inside one. */
  private static void switches() throws Exception {
    ExecutorService executor =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    Callable<Long> outside = RequestCost::picosPerYield;
    Callable<Long> inside =
        () -> {
          try (Profiler.Scope request = Profiler.request("yielding")) {
            return picosPerYield();
          }
        };
    for (int warmUp = 0; warmUp < 4; warmUp++) {
      Report.put("before", executor.submit(outside).get());
    }
    for (int warmUp = 0; warmUp < 4; warmUp++) {
      Report.put("inside", executor.submit(inside).get());
      Report.put("outside", executor.submit(outside).get());
    }
  }

  /** A virtual thread has no CPU clock, so batches are short enough to be seldom preempted. */
  private static long picosPerYield() {
    long[] costs = new long[SWITCH_BATCHES];
    for (int i = 0; i < SWITCH_BATCHES; i++) {
      long start = System.nanoTime();
      for (int j = 0; j < SWITCHES_PER_BATCH; j++) {
        Thread.yield();
      }
      costs[i] = 1000 * (System.nanoTime() - start) / SWITCHES_PER_BATCH;
    }
    return median(costs);
  }

  /** 50,000 requests a second, of random cost. */
  private static void paced(long end) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < PACED_THREADS; i++) {
      threads.add(Tasks.start("paced-" + i, () -> keepPace(end)));
    }
    Tasks.join(threads);
  }

  private static void keepPace(long end) {
    String[] names = new String[PACED_NAMES];
    Arrays.setAll(names, number -> "GET /endpoint-" + number);
    ThreadLocalRandom random = ThreadLocalRandom.current();
    for (long due = System.nanoTime(); due < end; due += PACED_GAP_NS) {
      LockSupport.parkNanos(due - System.nanoTime());
      try (Profiler.Scope request = Profiler.request(names[random.nextInt(PACED_NAMES)])) {
        escaped = new byte[random.nextInt(2 * PACED_MEAN_BYTES)];
        spin(random.nextLong(2 * PACED_MEAN_WORK_NS));
      }
    }
  }
}
