package testapps;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Runs Waits among idle threads, of which half are parked and half asleep. Two more threads are
 * idle for half of the run. One of them then waits for a lock, and the other ends.
 *
 * <p>Usage: {@code Crowd MILLIS_A_TURN IDLE_THREADS}.
 */
public final class Crowd {
  private static final int TURNS_PER_HALF = 3;

  private Crowd() {}

  public static void main(String[] args) throws Exception {
    final long start = System.nanoTime();
    final long halfMillis = TURNS_PER_HALF * Long.parseLong(args[0]);
    final int half = Integer.parseInt(args[1]) / 2;
    List<Thread> sleepers = new ArrayList<>();
    for (int i = 0; i < half; i++) {
      sleepers.add(Tasks.start("asleep", Crowd::sleepUntilInterrupted));
    }
    CountDownLatch release = new CountDownLatch(1);
    List<Thread> threads = new ArrayList<>(sleepers);
    for (int i = 0; i < half; i++) {
      threads.add(Tasks.start("idle", release::await));
    }
    threads.add(Tasks.start("latecomer", () -> comeLate(halfMillis)));
    threads.add(Tasks.start("leaver", () -> report("longAsleep", () -> longAsleep(halfMillis))));

    Waits.main(new String[] {args[0], "0"});
    release.countDown();
    sleepers.forEach(Thread::interrupt);
    Tasks.join(threads);
    Report.put("all", System.nanoTime() - start);
  }

  private static void sleepUntilInterrupted() {
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException expected) {
      Thread.currentThread().interrupt();
    }
  }

  private static void comeLate(long halfMillis) throws Exception {
    Lock lock = new ReentrantLock();
    CountDownLatch held = new CountDownLatch(1);
    CountDownLatch parkEnded = new CountDownLatch(1);
    Tasks.start("keeper", () -> keep(lock, held, parkEnded, halfMillis));
    held.await();
    report("longParked", () -> longParked(halfMillis));
    parkEnded.countDown();
    report("locked", () -> locked(lock));
  }

  private static void keep(Lock lock, CountDownLatch held, CountDownLatch parkEnded, long millis)
      throws InterruptedException {
    lock.lock();
    held.countDown();
    parkEnded.await();
    Thread.sleep(millis);
    lock.unlock();
  }

  private static void report(String name, Tasks.Task task) throws Exception {
    long start = System.nanoTime();
    task.run();
    Report.put(name, System.nanoTime() - start);
  }

  private static void longAsleep(long millis) throws InterruptedException {
    Thread.sleep(millis);
  }

  private static void longParked(long millis) {
    long end = System.nanoTime() + millis * 1_000_000;
    while (System.nanoTime() < end) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }

  private static void locked(Lock lock) {
    lock.lock();
  }
}
