package testapps;

import java.util.List;

/** Starts and joins named threads. A failure in one ends the JVM with exit code 1. */
final class Tasks {
  /** Work that may throw anything. */
  interface Task {
    void run() throws Exception;
  }

  private Tasks() {}

  static Thread start(String name, Task task) {
    Thread thread = new Thread(() -> runOrHalt(task), name);
    thread.start();
    return thread;
  }

  static void join(List<Thread> threads) throws InterruptedException {
    for (Thread thread : threads) {
      thread.join();
    }
  }

  /** Returns the System.nanoTime that lies the given decimal number of seconds ahead. */
  static long deadline(String seconds) {
    return System.nanoTime() + (long) (Double.parseDouble(seconds) * 1e9);
  }

  /** Repeats the step until the calling thread has used that much more CPU time. */
  static void repeatForCpuMillis(long millis, Task step) throws Exception {
    long end = Meter.threadCpu() + millis * 1_000_000;
    while (Meter.threadCpu() < end) {
      step.run();
    }
  }

  static void repeatForCount(int count, Task step) throws Exception {
    for (int i = 0; i < count; i++) {
      step.run();
    }
  }

  private static void runOrHalt(Task task) {
    try {
      task.run();
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
