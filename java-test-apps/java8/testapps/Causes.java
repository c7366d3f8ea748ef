package testapps;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Spends time on each cause of wall time, and counts it. Arguments: the milliseconds, the number of
 * busy threads, and what the main thread does meanwhile: nothing, collect or dump.
 */
public final class Causes {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final int KEPT_OBJECTS = 500_000;
  private static final int DEEP_THREADS = 20;
  private static final int DEPTH = 1000;
  private static final int BREAK_MILLIS = 200;
  private static volatile boolean isOver;
  private static volatile long sink;

  private Causes() {}

  private interface Work {
    void run() throws Exception;
  }

  private static Thread start(String name, Work work) {
    Thread thread =
        new Thread(
            () -> {
              long startCpu = THREADS.getCurrentThreadCpuTime();
              long start = System.nanoTime();
              try {
                work.run();
              } catch (SocketTimeoutException e) {
                sink++;
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
              long wall = System.nanoTime() - start;
              long cpu = THREADS.getCurrentThreadCpuTime() - startCpu;
              Report.put(name + " wall", wall);
              Report.put(name + " cpu", cpu);
            },
            name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private static void spin() {
    while (!isOver) {
      sink++;
    }
  }

  private static void waitDeep(int depth) throws InterruptedException {
    if (depth > 0) {
      waitDeep(depth - 1);
    }
    new CountDownLatch(1).await();
  }

  private static long collectionNanos() {
    long millis = 0;
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      millis += collector.getCollectionTime();
    }
    return TimeUnit.MILLISECONDS.toNanos(millis);
  }

  /** Runs the threads. */
  public static void main(String[] args) throws Exception {
    final int millis = Integer.parseInt(args[0]);
    List<Object> kept = new ArrayList<>();
    for (int i = 0; args[2].equals("collect") && i < KEPT_OBJECTS; i++) {
      kept.add(new Object());
    }
    for (int i = 0; args[2].equals("dump") && i < DEEP_THREADS; i++) {
      start("deep", () -> waitDeep(DEPTH));
    }
    ReentrantLock lock = new ReentrantLock();
    lock.lock();
    ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    socket.setSoTimeout(millis);
    List<Thread> threads = new ArrayList<>();
    threads.add(start("sleep", () -> Thread.sleep(millis)));
    threads.add(start("wait", () -> new CountDownLatch(1).await(millis, TimeUnit.MILLISECONDS)));
    threads.add(start("lock", () -> lock.tryLock(millis, TimeUnit.MILLISECONDS)));
    threads.add(start("io", socket::accept));
    for (int i = 0; i < Integer.parseInt(args[1]); i++) {
      threads.add(start("busy-" + i, Causes::spin));
    }
    final long collectedBefore = collectionNanos();
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (System.nanoTime() < end) {
      if (args[2].equals("collect")) {
        System.gc();
      } else if (args[2].equals("dump")) {
        sink += Thread.getAllStackTraces().size();
      }
      Thread.sleep(BREAK_MILLIS);
    }
    isOver = true;
    Report.put("gc", collectionNanos() - collectedBefore);
    for (Thread thread : threads) {
      thread.join();
    }
    sink += kept.size();
  }
}
