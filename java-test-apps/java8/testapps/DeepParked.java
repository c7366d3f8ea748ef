package testapps;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Parks 300 threads, each under a deep stack of its own, prints "parked", and waits for the end of
 * its input.
 */
public final class DeepParked {
  private static final int THREADS = 300;
  private static final int DEPTH = 700;
  private static final CountDownLatch ARRIVED = new CountDownLatch(THREADS);

  private DeepParked() {}

  private static void descend(int depth) {
    if (depth > 0) {
      descend(depth - 1);
      return;
    }
    ARRIVED.countDown();
    while (true) {
      LockSupport.park();
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < THREADS; i++) {
      int depth = DEPTH + i;
      Thread thread = new Thread(() -> descend(depth), "deep");
      thread.setDaemon(true);
      thread.start();
    }
    ARRIVED.await();
    System.out.println("parked");
    while (System.in.read() >= 0) {
      continue;
    }
  }
}
