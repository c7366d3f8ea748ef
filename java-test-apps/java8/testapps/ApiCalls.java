package testapps;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import jvmprof.Profiler;

/**
 * Makes requests through the API.
 *
 * <p>Usage: {@code ApiCalls labels [CPU_MILLIS_A_PART]}, {@code ApiCalls names|virtual|timed}, or
 * {@code ApiCalls pooled|flood SECONDS}.
 */
@SuppressWarnings("try") // a scope is only there to be closed
public final class ApiCalls {
  private static final int BLOCK_MILLIS = 60;
  private static final int NAMES = 5000;
  private static final int POOL_THREADS = 128;
  private static final long MEAN_POOLED_NS = 8_000_000;
  private static final long MEAN_WAIT_NS = 2_000_000;
  private static final int VIRTUAL_THREADS = 50;
  private static final int SWITCHES = 10;
  private static final int ARRAY_BYTES = 100_000;
  private static final int ARRAY_HEADER_BYTES = 16;
  private static final int ROUNDS = 100_000;
  private static final int TIMED_REQUESTS = 200;
  private static final int TIMED_PIECES = 10;
  private static final int SLOW_EVERY = 20;
  private static final Object LOCK = new Object();

  private static volatile Object escaped;
  private static volatile long sink;

  private ApiCalls() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "labels":
        labels(args.length > 1 ? Integer.parseInt(args[1]) : BLOCK_MILLIS);
        break;
      case "names":
        names();
        break;
      case "virtual":
        virtual();
        break;
      case "timed":
        timed();
        break;
      case "pooled":
        pooled(Tasks.deadline(args[1]));
        break;
      default:
        flood(Tasks.deadline(args[1]));
    }
  }

  /** One request, which is renamed at its very end. */
  private static void labels(int millis) throws Exception {
    Thread caller = Thread.currentThread();
    Thread holder;
    try (Profiler.Scope request = Profiler.request("draft");
        Profiler.Scope tenant = Profiler.label("tenant", "outer")) {
      Tasks.repeatForCpuMillis(millis, ApiCalls::underOuterLabel);
      try (Profiler.Scope inner = Profiler.label("tenant", "inner")) {
        Profiler.label("thread", "never closed");
        Tasks.repeatForCpuMillis(millis, ApiCalls::underInnerLabel);
      }
      holder = Tasks.start("holder", () -> holdLock(caller));
      while (escaped != LOCK) {
        Thread.yield();
      }
      synchronized (LOCK) {
        Profiler.failRequest();
      }
      Profiler.nameRequest("report");
    }
    Profiler.nameRequest("of no request");
    Tasks.repeatForCpuMillis(millis, ApiCalls::afterwards);
    holder.join();
  }

  private static void holdLock(Thread waiter) throws InterruptedException {
    synchronized (LOCK) {
      escaped = LOCK;
      while (waiter.getState() != Thread.State.BLOCKED) {
        Thread.sleep(1);
      }
      Thread.sleep(BLOCK_MILLIS);
    }
  }

  private static void underOuterLabel() {
    work();
  }

  private static void underInnerLabel() {
    work();
  }

  private static void afterwards() {
    work();
  }

  private static void work() {
    escaped = new byte[ARRAY_BYTES - ARRAY_HEADER_BYTES];
    long value = sink;
    for (int i = 0; i < ROUNDS; i++) {
      value = value * 31 + (value >>> 7) + i;
    }
    sink = value;
  }

  static void names() {
    String padding = new String(new char[1000]).replace("\0", "\uD83D\uDE00");
    for (int i = 0; i < NAMES; i++) {
      try (Profiler.Scope request = Profiler.request(i + "\n" + padding);
          Profiler.Scope label = Profiler.label("number", Integer.toString(i))) {
        sink = i;
      }
    }
  }

  /** Requests that share carriers with threads which do the same work for no request. */
  static void virtual() throws Exception {
    ExecutorService executor =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<Future<?>> results = new ArrayList<>();
    for (int i = 0; i < VIRTUAL_THREADS; i++) {
      results.add(executor.submit(ApiCalls::virtualRequest));
      results.add(executor.submit(ApiCalls::bystander));
    }
    for (Future<?> result : results) {
      result.get();
    }
    executor.shutdown();
  }

  private static void virtualRequest() {
    try (Profiler.Scope request = Profiler.request("virtual")) {
      inRequest();
    }
  }

  private static void inRequest() {
    workAndSwitch();
  }

  private static void bystander() {
    workAndSwitch();
  }

  private static void workAndSwitch() {
    for (int i = 0; i < SWITCHES; i++) {
      work();
      if (i % 2 == 0) {
        Thread.yield();
      } else {
        LockSupport.parkNanos(MEAN_WAIT_NS);
      }
    }
  }

  /** Threads that wait in short requests, and three times as long between them, in one method. */
  private static void pooled(long end) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < POOL_THREADS; i++) {
      threads.add(Tasks.start("pooled", () -> serveUntil(end)));
    }
    Tasks.join(threads);
  }

  private static void serveUntil(long end) {
    while (System.nanoTime() < end) {
      try (Profiler.Scope request = Profiler.request("short")) {
        waitAbout(MEAN_POOLED_NS);
      }
      waitAbout(3 * MEAN_POOLED_NS);
    }
  }

  private static void waitAbout(long meanNs) {
    LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(2 * meanNs));
  }

  /** Requests of very different lengths, which are timed from inside and from outside. */
  private static void timed() {
    long[] inside = new long[TIMED_REQUESTS];
    long[] outside = new long[TIMED_REQUESTS];
    long cpu = 0;
    long allocated = 0;
    Meter.threadAllocated();
    for (int i = 0; i < TIMED_REQUESTS; i++) {
      long before = System.nanoTime();
      try (Profiler.Scope request = Profiler.request("timed")) {
        long start = System.nanoTime();
        cpu -= Meter.threadCpu();
        allocated -= Meter.threadAllocated();
        for (int piece = 0; piece < TIMED_PIECES; piece++) {
          work();
        }
        waitAbout(i % SLOW_EVERY == 0 ? SLOW_EVERY * MEAN_WAIT_NS : MEAN_WAIT_NS);
        allocated += Meter.threadAllocated();
        cpu += Meter.threadCpu();
        inside[i] = System.nanoTime() - start;
      }
      outside[i] = System.nanoTime() - before;
    }
    reportPercentiles("inside", inside);
    reportPercentiles("outside", outside);
    Report.put("cpu", cpu);
    Report.put("allocated", allocated);
  }

  private static void reportPercentiles(String name, long[] latencies) {
    Arrays.sort(latencies);
    for (int percent : new int[] {50, 90, 99}) {
      Report.put(name + ".p" + percent, latencies[latencies.length * percent / 100 - 1]);
    }
  }

  private static void flood(long end) {
    long count = 0;
    for (; System.nanoTime() < end; count++) {
      try (Profiler.Scope request = Profiler.request("flood")) {
        sink = count;
      }
    }
    Report.put("requests", count);
  }
}
