package testapps;

/**
 * Allocates a little on each of many threads: some that Java starts, and as many that native code
 * attaches.
 *
 * <p>Usage: {@code ShortThreads THREADS_EACH}. Reports the bytes of one kind as "each".
 */
public final class ShortThreads {
  private static final int THREAD_BYTES = 32_000;
  private static final int OBJECT_BYTES = 1000;
  private static final int ARRAY_HEADER_BYTES = 16;

  private static volatile Object escaped;

  private ShortThreads() {}

  public static void main(String[] args) throws InterruptedException {
    System.loadLibrary("shortthreads");
    int count = Integer.parseInt(args[0]);
    for (int i = 0; i < count; i++) {
      Tasks.start("started", ShortThreads::started).join();
      runAttached();
    }
    Report.put("each", (long) count * THREAD_BYTES);
  }

  /** Calls attached() on a new native thread, and waits for it. */
  private static native void runAttached();

  private static void started() {
    allocate();
  }

  private static void attached() {
    allocate();
  }

  private static void allocate() {
    for (int i = 0; i < THREAD_BYTES / OBJECT_BYTES; i++) {
      escaped = new byte[OBJECT_BYTES - ARRAY_HEADER_BYTES];
    }
  }
}
