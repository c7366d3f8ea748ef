package testapps;

import java.util.concurrent.locks.ReentrantLock;

/**
 * Has the agent libparkowner.so take over Unsafe.park, and then waits once for a lock. Reports the
 * length of that wait, the part of it that the holder saw, and the calls that the agent saw.
 *
 * <p>Usage: {@code ParkOwner replace|wrap|insist}. With wrap, its function calls the one that it
 * displaced. With insist, it takes the method again whenever it loses it.
 */
public final class ParkOwner {
  private static final int HOLD_MILLIS = 200;
  private static final int PATIENCE_MILLIS = 2000;

  private ParkOwner() {}

  public static void main(String[] args) throws Exception {
    boolean isJava8 = System.getProperty("java.version").startsWith("1.");
    Class<?> unsafe = Class.forName(isJava8 ? "sun.misc.Unsafe" : "jdk.internal.misc.Unsafe");
    do {
      take(unsafe, args[0].equals("wrap"));
      for (int waited = 0; waited < PATIENCE_MILLIS && isOwner(); waited++) {
        Thread.sleep(1);
      }
    } while (args[0].equals("insist") && !isOwner());

    long callsBefore = calls();
    ReentrantLock lock = new ReentrantLock();
    lock.lock();
    Thread waiter = Tasks.start("waiter", () -> takeLock(lock));
    while (waiter.getState() != Thread.State.WAITING) {
      Thread.sleep(1);
    }
    long start = System.nanoTime();
    Thread.sleep(HOLD_MILLIS);
    Report.put("held", System.nanoTime() - start);
    lock.unlock();
    waiter.join();
    Report.put("calls", calls() - callsBefore);
  }

  private static void takeLock(ReentrantLock lock) {
    long start = System.nanoTime();
    lock.lock();
    Report.put("waited", System.nanoTime() - start);
  }

  private static native void take(Class<?> unsafe, boolean callsDisplaced);

  private static native boolean isOwner();

  private static native long calls();
}
