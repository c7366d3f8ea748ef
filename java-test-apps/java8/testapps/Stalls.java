package testapps;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Stops the JVM for other reasons than a collection.
 *
 * <p>"late N" asks for N safepoints while a thread is in a loop that never checks for one. It needs
 * a collector under which C2 leaves the check out of counted loops, such as Serial. "many N" asks
 * for N short safepoints. "attach" is "late 1" once a line comes on its input.
 */
public final class Stalls {
  private static final int WARM_UP_CALLS = 20_000;
  private static final int LONG_COUNT = 400_000_000;
  private static final long PAUSE_MILLIS = 50;
  private static volatile long sink;
  private static volatile int longCalls;

  private Stalls() {}

  private static long checksum(int count) {
    long sum = 1;
    for (int i = 0; i < count; i++) {
      sum = (sum * sum + i) ^ (sum >>> 3);
    }
    return sum;
  }

  private static void crunch(AtomicBoolean isDone) {
    while (!isDone.get()) {
      longCalls++;
      sink = checksum(LONG_COUNT);
    }
  }

  private static void stall(int times) throws InterruptedException {
    for (int i = 0; i < WARM_UP_CALLS; i++) {
      sink = checksum(100);
    }
    AtomicBoolean isDone = new AtomicBoolean();
    Thread cruncher = new Thread(() -> crunch(isDone), "cruncher");
    cruncher.start();
    for (int i = 0; i < times; i++) {
      while (longCalls <= i) {
        Thread.sleep(1);
      }
      Thread.sleep(PAUSE_MILLIS);
      isDone.set(i == times - 1);
      Thread.getAllStackTraces();
    }
    cruncher.join();
  }

  /** Takes the mode and its number. */
  public static void main(String[] args) throws Exception {
    if (args[0].equals("attach")) {
      System.out.println("ready");
      System.in.read();
      stall(1);
      System.out.println("stalled");
      System.in.skip(System.in.available());
      System.in.read();
    } else if (args[0].equals("late")) {
      stall(Integer.parseInt(args[1]));
    } else {
      for (int i = Integer.parseInt(args[1]); i > 0; i--) {
        Thread.getAllStackTraces();
      }
    }
  }
}
