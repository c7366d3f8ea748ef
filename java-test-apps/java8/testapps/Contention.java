package testapps;

import java.util.concurrent.locks.ReentrantLock;

/** Threads that wait for locks, and end, while the agent is looking for the holders. */
final class Contention {
  private static final int THREADS = 4;
  private static final int SPINS = 200_000;
  private static volatile long sink;

  private Contention() {}

  private static void work(Object monitor, ReentrantLock lock) {
    synchronized (monitor) {
      for (int i = 0; i < SPINS; i++) {
        sink++;
      }
    }
    lock.lock();
    try {
      Thread.sleep(2);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      lock.unlock();
    }
  }

  /** New threads contend once for a new monitor and a new lock. */
  static void contend() throws InterruptedException {
    Object monitor = new Object();
    ReentrantLock lock = new ReentrantLock();
    Thread[] threads = new Thread[THREADS];
    for (int i = 0; i < THREADS; i++) {
      threads[i] = new Thread(() -> work(monitor, lock), "contender");
      threads[i].start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
