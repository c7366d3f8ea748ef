package testapps;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes threads wait for a monitor in each of the ways that Java has, and for a class to be
 * initialized. Each thread has the name of the method in which it waits. Reports the line of each
 * wait.
 */
public final class MonitorWaits {
  private static final int WARM_UP_CALLS = 20_000;
  private static final int HOLD_MILLIS = 600;
  private static final int INITIALIZER_WAITERS = 8;

  private static final MonitorWaits INSTANCE = new MonitorWaits();
  private static final Object LOCK = new Object();
  private static final int[] ARRAY = new int[0];
  private static final CountDownLatch INITIALIZING = new CountDownLatch(1);
  private static final CountDownLatch USERS = new CountDownLatch(1 + INITIALIZER_WAITERS);

  private static volatile boolean isOver;
  private static int count;

  private static final class Slow {
    static {
      INITIALIZING.countDown();
      while (!isOver) {
        LockSupport.parkNanos(1_000_000);
      }
    }

    static void use() {}
  }

  private MonitorWaits() {}

  public static void main(String[] args) throws Exception {
    Report.put("inBlock", inBlock() - 1);
    Report.put("onArray", onArray() - 1);
    Report.put("inMethod", INSTANCE.inMethod());
    Report.put("inStaticMethod", inStaticMethod());
    for (int i = 0; i < WARM_UP_CALLS; i++) {
      callAll();
    }
    List<Thread> threads = new ArrayList<>();
    threads.add(Tasks.start("initializer", MonitorWaits::useSlowClass));
    INITIALIZING.await();
    for (int i = 0; i < INITIALIZER_WAITERS; i++) {
      threads.add(Tasks.start("useSlowClass", MonitorWaits::useSlowClass));
    }
    USERS.await();
    INSTANCE.holdAll(threads);
    isOver = true;
    Tasks.join(threads);
  }

  /** All wait at once, and so for long enough that even a starved sampler sees each. */
  private synchronized void holdAll(List<Thread> threads) throws InterruptedException {
    synchronized (MonitorWaits.class) {
      synchronized (ARRAY) {
        synchronized (LOCK) {
          threads.add(startBlocked("inBlock", MonitorWaits::inBlock));
          threads.add(startBlocked("onArray", MonitorWaits::onArray));
          threads.add(startBlocked("inMethod", INSTANCE::inMethod));
          threads.add(startBlocked("inStaticMethod", MonitorWaits::inStaticMethod));
          threads.add(startBlocked("inlined", MonitorWaits::callAll));
          Thread.sleep(HOLD_MILLIS);
        }
      }
    }
  }

  private static Thread startBlocked(String name, Tasks.Task task) throws InterruptedException {
    Thread waiter = Tasks.start(name, task);
    while (waiter.getState() != Thread.State.BLOCKED) {
      Thread.sleep(1);
    }
    return waiter;
  }

  private static void callAll() {
    inBlock();
    onArray();
    INSTANCE.inMethod();
    inStaticMethod();
  }

  private static int inBlock() {
    synchronized (LOCK) {
      return line();
    }
  }

  private static int onArray() {
    synchronized (ARRAY) {
      return line();
    }
  }

  private synchronized int inMethod() {
    return line();
  }

  private static synchronized int inStaticMethod() {
    return line();
  }

  private static void useSlowClass() {
    USERS.countDown();
    Slow.use();
  }

  /** The caller's line, for the first few calls. */
  private static int line() {
    return count++ < 4 ? new Throwable().getStackTrace()[1].getLineNumber() : 0;
  }
}
