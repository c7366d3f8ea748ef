package testapps;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Plants trouble with locks, and goes on until its input closes. Arguments: the scenario, one of
 * monitors, locks, mixed, held, idle, limited and churn.
 */
public final class StuckLocks {
  private static final int WAITERS = 3;
  private static final int HOLD_MILLIS = 200; // so that handing over takes a small share
  private static volatile long sink;

  private StuckLocks() {}

  private static final class Account {}

  private static final class Ledger {}

  private interface Work {
    void run() throws InterruptedException;
  }

  private static Thread start(String name, Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private static void hold(Object lock, Work work) throws InterruptedException {
    if (lock instanceof ReentrantLock) {
      ((ReentrantLock) lock).lock(); // takes a lock
      try {
        work.run();
      } finally {
        ((ReentrantLock) lock).unlock();
      }
    } else {
      synchronized (lock) { // takes a monitor
        work.run();
      }
    }
  }

  /** Returns once the parties and a bystander are stuck. */
  private static void deadlock(Object... locks) throws InterruptedException {
    CountDownLatch allHoldOne = new CountDownLatch(locks.length);
    CountDownLatch allGoOn = new CountDownLatch(locks.length);
    Work nothing = () -> {};
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < locks.length; i++) {
      Object own = locks[i];
      Object next = locks[(i + 1) % locks.length];
      Work takeNext =
          () -> {
            allHoldOne.countDown();
            allHoldOne.await();
            allGoOn.countDown();
            hold(next, nothing);
          };
      threads.add(start("party-" + i, () -> hold(own, takeNext)));
    }
    allGoOn.await();
    threads.add(start("bystander", () -> hold(locks[0], nothing)));
    for (Thread thread : threads) {
      while (thread.getState() == Thread.State.RUNNABLE) {
        Thread.sleep(1);
      }
    }
  }

  private static void spinForever() {
    while (true) {
      sink++;
    }
  }

  private static void sleepForever() throws InterruptedException {
    Thread.sleep(Long.MAX_VALUE); // sleeps with the lock
  }

  private static void holdForever(String name, Object lock, Work work) throws InterruptedException {
    CountDownLatch isHeld = new CountDownLatch(1);
    start(
        name,
        () ->
            hold(
                lock,
                () -> {
                  isHeld.countDown();
                  work.run();
                }));
    isHeld.await();
    for (int i = 0; i < WAITERS; i++) {
      start("behind-" + name + "-" + i, () -> hold(lock, () -> {}));
    }
  }

  private static void workWithPermit(Semaphore permits) throws InterruptedException {
    while (true) {
      permits.acquire();
      Thread.sleep(HOLD_MILLIS);
      permits.release();
    }
  }

  /** Short-lived threads take ever new locks, always in the same order, beside collections. */
  private static void churn() throws InterruptedException {
    while (true) {
      Object outer = new Account();
      Object inner = new ReentrantLock();
      Thread[] threads = new Thread[2 * WAITERS];
      for (int i = 0; i < threads.length; i++) {
        Work pause = () -> Thread.sleep(1);
        threads[i] =
            start(
                "churn",
                i % 2 == 0
                    ? () -> hold(outer, () -> hold(inner, pause))
                    : () -> hold(inner, pause));
      }
      System.gc();
      for (Thread thread : threads) {
        thread.join();
      }
    }
  }

  /** Runs the scenario. */
  public static void main(String[] args) throws Exception {
    Semaphore permits = new Semaphore(args[0].equals("limited") ? 1 : 0, true);
    switch (args[0]) {
      case "monitors":
        deadlock(new Account(), new Ledger());
        break;
      case "locks":
        deadlock(new ReentrantLock(), new ReentrantLock());
        break;
      case "mixed":
        deadlock(new Account(), new ReentrantLock(), new Ledger());
        break;
      case "held":
        holdForever("sleeper", new Ledger(), StuckLocks::sleepForever);
        holdForever("spinner", new ReentrantLock(), StuckLocks::spinForever);
        break;
      case "churn":
        start("churner", StuckLocks::churn);
        break;
      default:
        for (int i = 0; i < WAITERS; i++) {
          start("worker-" + i, () -> workWithPermit(permits));
        }
    }
    System.out.println("planted");
    while (System.in.read() >= 0) {
      sink++;
    }
  }
}
