package testapps;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Virtual threads that wait in known ways, and report the time that each way took. Needs Java 21.
 *
 * <p>Usage: {@code VirtualWaits SECONDS THREADS WAY...}, with so many threads for each way.
 */
public final class VirtualWaits {
  private static final int WAIT_MILLIS = 100;
  private static final int HOLD_MILLIS = 5;
  private static final long MILLISECOND = 1_000_000;
  private static final int SETTLING_MILLIS = 300;
  private static final ReentrantLock LOCK = new ReentrantLock();
  private static final Object MONITOR = new Object();
  private static final CountDownLatch OVER = new CountDownLatch(1);
  private static final Map<String, LongAdder> WAITED = new ConcurrentHashMap<>();
  private static final Map<String, Integer> LINES = new ConcurrentHashMap<>();

  /** A static initializer pins its thread on every JDK. */
  private static final class SlowClass {
    static {
      while (OVER.getCount() > 0) {
        noteNextLine("initialize");
        LockSupport.parkNanos(WAIT_MILLIS * MILLISECOND);
      }
    }

    static void use() {}
  }

  private VirtualWaits() {}

  public static void main(String[] args) throws Exception {
    ExecutorService executor = newExecutor();
    // The agent looks for the first virtual thread ten times a second.
    executor.submit(VirtualWaits::loadClasses).get();
    Thread.sleep(SETTLING_MILLIS);
    List<Future<Void>> results = new ArrayList<>();
    for (int way = 2; way < args.length; way++) {
      String name = args[way];
      WAITED.put(name, new LongAdder());
      for (int i = 0; i < Integer.parseInt(args[1]); i++) {
        // Parking threads each have an executor of their own, as those of a request may.
        ExecutorService chosen = name.equals("park") ? newExecutor() : executor;
        results.add(chosen.submit(() -> repeat(name)));
      }
    }
    Report.put("started", 1);
    if (args[0].equals("input")) {
      System.in.read();
    } else {
      Thread.sleep((long) (Double.parseDouble(args[0]) * 1000));
    }
    OVER.countDown();
    for (Future<Void> result : results) {
      result.get();
    }
    WAITED.forEach((name, sum) -> Report.put(name, sum.sum()));
    LINES.forEach((name, line) -> Report.put("line." + name, line));
  }

  /** By reflection, so that any JDK can compile this. */
  private static ExecutorService newExecutor() throws ReflectiveOperationException {
    return (ExecutorService)
        Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  /** Or the first threads would be pinned while they do it. */
  private static Void loadClasses() throws Exception {
    for (String way : new String[] {"accept", "lock", "monitor", "await"}) {
      waitOnce(way);
    }
    return null;
  }

  private static Void repeat(String way) throws Exception {
    while (OVER.getCount() > 0) {
      long start = System.nanoTime();
      waitOnce(way);
      WAITED.get(way).add(System.nanoTime() - start);
    }
    return null;
  }

  private static void waitOnce(String way) throws Exception {
    switch (way) {
      case "sleep":
        sleep();
        break;
      case "park":
        park();
        break;
      case "accept":
        accept();
        break;
      case "lock":
        lock();
        break;
      case "monitor":
        monitor();
        break;
      case "stuck":
        stuck();
        break;
      case "await":
        await();
        break;
      case "yield":
        Thread.yield();
        break;
      case "scope":
        forkInScope();
        break;
      case "collect":
        collect();
        break;
      case "pin":
        pin();
        break;
      case "initialize":
        SlowClass.use();
        break;
      default:
        OVER.await();
    }
  }

  private static void sleep() throws InterruptedException {
    Thread.sleep(WAIT_MILLIS);
  }

  private static void park() {
    LockSupport.parkNanos(WAIT_MILLIS * MILLISECOND);
  }

  private static void accept() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      server.setSoTimeout(2 * WAIT_MILLIS);
      server.accept().close();
    } catch (SocketTimeoutException expected) {
      // Nobody connects.
    }
  }

  private static void lock() throws InterruptedException {
    noteNextLine("lock");
    LOCK.lock();
    try {
      hold();
    } finally {
      LOCK.unlock();
    }
  }

  private static void monitor() throws InterruptedException {
    noteNextLine("monitor");
    synchronized (MONITOR) {
      hold();
    }
  }

  /** The first thread keeps the monitor until the end. */
  private static void stuck() throws InterruptedException {
    synchronized (MONITOR) {
      OVER.await();
    }
  }

  private static void hold() throws InterruptedException {
    if (OVER.getCount() > 0) {
      Thread.sleep(HOLD_MILLIS);
    }
  }

  private static void await() throws InterruptedException {
    Object own = new Object();
    synchronized (own) {
      own.wait(WAIT_MILLIS);
    }
  }

  /** StructuredTaskScope is a class in JDK 21, and an interface with a factory in 25. */
  private static void forkInScope() throws Exception {
    Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
    Object opened =
        type.isInterface()
            ? type.getMethod("open").invoke(null)
            : type.getConstructor().newInstance();
    try (AutoCloseable scope = (AutoCloseable) opened) {
      Callable<Void> task = VirtualWaits::forked;
      type.getMethod("fork", Callable.class).invoke(scope, task);
      type.getMethod("join").invoke(scope);
    }
  }

  private static Void forked() throws InterruptedException {
    long start = System.nanoTime();
    Thread.sleep(WAIT_MILLIS);
    WAITED.computeIfAbsent("forked", name -> new LongAdder()).add(System.nanoTime() - start);
    return null;
  }

  /** One thread at a time. */
  private static void collect() throws InterruptedException {
    LOCK.lock();
    try {
      if (OVER.getCount() > 0) {
        System.gc();
      }
      hold();
    } finally {
      LOCK.unlock();
    }
  }

  /** Up to JDK 23, a thread that holds a monitor is pinned. */
  private static void pin() throws InterruptedException {
    synchronized (Thread.currentThread()) {
      noteNextLine("pin");
      Thread.sleep(WAIT_MILLIS);
    }
  }

  static void noteNextLine(String way) {
    if (!LINES.containsKey(way)) {
      LINES.put(way, new Throwable().getStackTrace()[1].getLineNumber() + 1);
    }
  }
}
