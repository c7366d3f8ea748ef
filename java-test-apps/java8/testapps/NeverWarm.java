package testapps;

import java.util.concurrent.TimeUnit;

/** Runs each job in a newly defined class, so the JIT never finishes. Argument: the seconds. */
public final class NeverWarm {
  private static final int CALLS = 20_000;
  private static volatile int sink;

  private NeverWarm() {}

  /** Runs the jobs. */
  public static void main(String[] args) throws Exception {
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Integer.parseInt(args[0]));
    while (System.nanoTime() < end) {
      sink += new ClassChurn.Loader().instantiate(1).applyAsInt(CALLS);
    }
  }
}
