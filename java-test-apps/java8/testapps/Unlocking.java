package testapps;

import java.util.ArrayList;
import java.util.List;

/**
 * Threads that do little but enter and leave one monitor, between calls that need slow paths too.
 *
 * <p>Usage: {@code Unlocking MILLIS_EACH}.
 */
public final class Unlocking {
  private static final int THREADS = 3;
  private static final Object MONITOR = new Object();

  private static int count;

  private Unlocking() {}

  public static void main(String[] args) throws InterruptedException {
    long millis = Long.parseLong(args[0]);
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      threads.add(Tasks.start("locking", () -> Tasks.repeatForCpuMillis(millis, Unlocking::loop)));
    }
    Tasks.join(threads);
  }

  private static void loop() {
    for (int i = 1; i < 1000; i++) {
      add(divide(i));
      count += divide(i);
    }
  }

  private static void add(int amount) {
    synchronized (MONITOR) {
      count += amount;
    }
  }

  private static int divide(int by) {
    return count / by;
  }
}
