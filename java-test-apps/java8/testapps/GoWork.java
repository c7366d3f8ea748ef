package testapps;

/**
 * Loads a library written in Go, prints "ready", and calls it on the thread "go" until its input
 * ends. Reports the wrong results and that thread's CPU time.
 *
 * <p>Usage: {@code GoWork LIBRARY}.
 */
public final class GoWork {
  private static volatile boolean done;

  private GoWork() {}

  public static void main(String[] args) throws Exception {
    System.load(args[0]);
    final Thread worker = Tasks.start("go", GoWork::work);
    System.out.println("ready");
    System.in.read();
    done = true;
    worker.join();
  }

  private static void work() {
    long errors = 0;
    while (!done) {
      errors += countErrors();
    }
    Report.put("errors", errors);
    Report.put("cpu", Meter.threadCpu());
  }

  private static native int countErrors();
}
