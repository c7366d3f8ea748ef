package testapps;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Does a known number of the things for which Flight Recorder has events of its own.
 *
 * <p>Usage: {@code JfrEvents}.
 */
public final class JfrEvents {
  private static final int EXCEPTIONS = 3000;
  private static final int ERRORS = 10;
  private static final int READS = 300;
  private static final int PINS = 4;
  private static final long WAIT_MS = 300;
  private static final Object LOCK = new Object();

  private JfrEvents() {}

  private static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final class Broken extends Error {
    private static final long serialVersionUID = 1;
  }

  public static void main(String[] args) throws Exception {
    waitFor("first");
    makeExceptions();
    waitFor("second");
    readSocket();
    try (RandomAccessFile file = new RandomAccessFile("data.bin", "rw")) {
      file.write(new byte[READS]);
    }
    if (Runtime.version().feature() >= 21) {
      pin();
    }
    System.gc();
  }

  private static void makeExceptions() {
    for (int i = 0; i < EXCEPTIONS; i++) {
      new Refused().getMessage();
    }
    for (int i = 0; i < ERRORS; i++) {
      new Broken().getMessage();
    }
  }

  private static void waitFor(String holder) throws InterruptedException {
    Thread waiter = Thread.currentThread();
    CountDownLatch isHeld = new CountDownLatch(1);
    Runnable hold =
        () -> {
          synchronized (LOCK) {
            isHeld.countDown();
            do {
              sleep();
            } while (waiter.getState() != Thread.State.BLOCKED);
          }
        };
    Thread thread = new Thread(hold, holder);
    thread.start();
    isHeld.await();
    synchronized (LOCK) {
      thread.join();
    }
  }

  private static void readSocket() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket server = new ServerSocket(0, 1, loopback);
        Socket client = new Socket(loopback, server.getLocalPort());
        Socket accepted = server.accept()) {
      accepted.getOutputStream().write(new byte[READS]);
      for (int i = 0; i < READS; i++) {
        client.getInputStream().read();
      }
    }
  }

  /** A static initializer pins its thread in every JDK. */
  private static final class Pinning {
    static {
      for (int i = 0; i < PINS; i++) {
        sleep();
      }
    }

    static void initialize() {}
  }

  private static void pin() throws Exception {
    ExecutorService executor =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    executor.submit(() -> Pinning.initialize()).get();
  }

  private static void sleep() {
    try {
      Thread.sleep(WAIT_MS);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
