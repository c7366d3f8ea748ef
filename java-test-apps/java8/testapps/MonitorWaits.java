package testapps;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Makes threads wait for a monitor in each of the ways that Java has, and for a class to be
 * initialized. Each thread has the name of the method in which it waits. Reports the line of each
 * wait.
 */
public final class MonitorWaits {
  private static final int WARM_UP_CALLS = 20_000;
  private static final int HOLD_MILLIS = 200;
  private static final int INITIALIZER_WAITERS = 8;

  private static final MonitorWaits INSTANCE = new MonitorWaits();
  private static final Object LOCK = new Object();
  private static final int[] ARRAY = new int[0];
  private static final CountDownLatch INITIALIZING = new CountDownLatch(1);
  private static final CountDownLatch USERS = new CountDownLatch(1 + INITIALIZER_WAITERS);

  private static int count;

  private static final class Slow {
    static {
      INITIALIZING.countDown();
      while (USERS.getCount() > 0) {
        Thread.yield();
      }
      long end = System.nanoTime() + HOLD_MILLIS * 1_000_000L;
      while (System.nanoTime() < end) {
        Thread.yield();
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
    contend("inBlock", LOCK, MonitorWaits::inBlock);
    contend("onArray", ARRAY, MonitorWaits::onArray);
    contend("inMethod", INSTANCE, INSTANCE::inMethod);
    contend("inStaticMethod", MonitorWaits.class, MonitorWaits::inStaticMethod);
    contend("inlined", LOCK, MonitorWaits::callAll);

    List<Thread> threads = new ArrayList<>();
    threads.add(Tasks.start("initializer", MonitorWaits::useSlowClass));
    INITIALIZING.await();
    for (int i = 0; i < INITIALIZER_WAITERS; i++) {
      threads.add(Tasks.start("useSlowClass", MonitorWaits::useSlowClass));
    }
    Tasks.join(threads);
  }

  private static void contend(String name, Object monitor, Tasks.Task task) throws Exception {
    Thread waiter;
    synchronized (monitor) {
      waiter = Tasks.start(name, task);
      while (waiter.getState() != Thread.State.BLOCKED) {
        Thread.sleep(1);
      }
      Thread.sleep(HOLD_MILLIS);
    }
    waiter.join();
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
