package testapps;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Two virtual threads that are woken many times from Object.wait, each on a monitor of its own. One
 * first waits for a monitor that is held, and reports the time and line of that. The holder reports
 * the part that it saw. Needs Java 21.
 */
public final class VirtualMonitors {
  private static final int HOLD_MILLIS = 400;
  private static final int NOTIFICATIONS = 100;
  private static final int WAIT_MILLIS = 3;

  private static volatile boolean isOver;
  private static volatile Thread contender;

  private static final class Shared {}

  private static final class Own {}

  private VirtualMonitors() {}

  public static void main(String[] args) throws Exception {
    // By reflection, so that any JDK can compile this.
    ExecutorService executor =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<Future<Void>> results = new ArrayList<>();
    Shared shared = new Shared();
    Own first = new Own();
    Own second = new Own();
    synchronized (shared) {
      results.add(executor.submit(() -> enterThenWait(shared, first)));
      results.add(executor.submit(() -> waitUntilOver(second)));
      while (contender == null || contender.getState() != Thread.State.BLOCKED) {
        Thread.sleep(1);
      }
      long start = System.nanoTime();
      Thread.sleep(HOLD_MILLIS);
      Report.put("held", System.nanoTime() - start);
    }
    for (int i = 1; i <= NOTIFICATIONS; i++) {
      Thread.sleep(WAIT_MILLIS);
      isOver = i == NOTIFICATIONS;
      wake(first);
      wake(second);
    }
    for (Future<Void> result : results) {
      result.get();
    }
  }

  private static Void enterThenWait(Shared shared, Own own) throws InterruptedException {
    contender = Thread.currentThread();
    long start = System.nanoTime();
    synchronized (shared) {
      Report.put("contended", System.nanoTime() - start);
      Report.put("line", new Throwable().getStackTrace()[0].getLineNumber() - 2);
    }
    return waitUntilOver(own);
  }

  private static Void waitUntilOver(Own own) throws InterruptedException {
    synchronized (own) {
      while (!isOver) {
        own.wait();
      }
    }
    return null;
  }

  private static void wake(Own own) {
    synchronized (own) {
      own.notify();
    }
  }
}
