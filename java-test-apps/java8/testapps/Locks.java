package testapps;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Pairs of threads that wait about 2 ms at a time for a monitor or a ReentrantLock, beside a pool
 * that is mostly idle. Reports the time spent waiting.
 *
 * <p>Usage: {@code Locks SECONDS}.
 */
public final class Locks {
  private static final int PAIRS_OF_EACH_KIND = 10;
  private static final int HOLD_MILLIS = 2;
  private static final int PAUSE_NANOS = 200_000;
  private static final int POOL_THREADS = 4;
  private static final int MILLIS_BETWEEN_JOBS = 50;

  private static final AtomicLong MONITOR_NANOS = new AtomicLong();
  private static final AtomicLong LOCK_NANOS = new AtomicLong();

  private static final class Ledger {}

  private Locks() {}

  public static void main(String[] args) throws InterruptedException {
    LockSupport.parkNanos(1); // loads its classes, so that no thread waits for another to do so
    ThreadPoolExecutor pool =
        (ThreadPoolExecutor)
            Executors.newFixedThreadPool(POOL_THREADS, job -> new Thread(job, "idle pool"));
    pool.prestartAllCoreThreads();
    long end = Tasks.deadline(args[0]);
    List<Thread> threads = new ArrayList<>();
    for (int pair = 0; pair < PAIRS_OF_EACH_KIND; pair++) {
      Ledger ledger = new Ledger();
      Lock lock = new ReentrantLock();
      for (int partner = 0; partner < 2; partner++) {
        threads.add(Tasks.start("monitor", () -> repeat(end, () -> enterMonitor(ledger))));
        threads.add(Tasks.start("lock", () -> repeat(end, () -> takeLock(lock))));
      }
    }

    while (System.nanoTime() < end) {
      pool.execute(Thread::yield);
      Thread.sleep(MILLIS_BETWEEN_JOBS);
    }
    pool.shutdown();
    Tasks.join(threads);
    Report.put("enterMonitor", MONITOR_NANOS.get());
    Report.put("takeLock", LOCK_NANOS.get());
  }

  private static void repeat(long end, Tasks.Task step) throws Exception {
    while (System.nanoTime() < end) {
      step.run();
      LockSupport.parkNanos(PAUSE_NANOS); // lets the partner in
    }
  }

  private static void enterMonitor(Ledger ledger) throws InterruptedException {
    long start = System.nanoTime();
    synchronized (ledger) {
      MONITOR_NANOS.addAndGet(System.nanoTime() - start);
      Thread.sleep(HOLD_MILLIS);
    }
  }

  private static void takeLock(Lock lock) throws InterruptedException {
    long start = System.nanoTime();
    lock.lock();
    try {
      LOCK_NANOS.addAndGet(System.nanoTime() - start);
      Thread.sleep(HOLD_MILLIS);
    } finally {
      lock.unlock();
    }
  }
}
