package testapps;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Three threads, each of which goes back and forth between two ways to pass time. Reports the
 * elapsed time of each method and thread.
 *
 * <p>Usage: {@code Waits MILLIS_A_TURN IDLE_THREADS [collect]}. With "collect", full collections
 * stop the program for about half of the time.
 */
public final class Waits {
  private static final int TURNS = 3;
  private static final int OBJECTS_TO_MARK = 1_000_000;

  private static long millis;
  private static volatile boolean finished;
  private static volatile long sink;

  private Waits() {}

  public static void main(String[] args) throws InterruptedException, IOException {
    readSilence(1); // loads the classes, so that io() only waits
    millis = Long.parseLong(args[0]);
    CountDownLatch release = new CountDownLatch(1);
    for (int i = 0; i < Integer.parseInt(args[1]); i++) {
      Tasks.start("idle", release::await);
    }
    if (args.length > 2) {
      Tasks.start("collector", Waits::collect);
    }

    final long start = System.nanoTime();
    List<Thread> threads = new ArrayList<>();
    threads.add(alternate("sleeping", Waits::sleeping, "running", Waits::running));
    threads.add(alternate("waiting", Waits::waiting, "parked", Waits::parked));
    threads.add(alternate("blocked", Waits::blocked, "io", Waits::io));
    Tasks.join(threads);
    Report.put("start to join", System.nanoTime() - start);
    finished = true;
    release.countDown();
  }

  private static Thread alternate(String first, Tasks.Task one, String second, Tasks.Task other) {
    String name = first + "+" + second;
    return Tasks.start(
        name,
        () -> {
          long start = System.nanoTime();
          long inFirst = 0;
          long inSecond = 0;
          for (int turn = 0; turn < TURNS; turn++) {
            inFirst += time(one);
            inSecond += time(other);
          }
          Report.put(first, inFirst);
          Report.put(second, inSecond);
          Report.put(name, System.nanoTime() - start);
        });
  }

  private static long time(Tasks.Task task) throws Exception {
    long start = System.nanoTime();
    task.run();
    return System.nanoTime() - start;
  }

  private static void sleeping() throws InterruptedException {
    Thread.sleep(millis);
  }

  private static void running() {
    long end = System.nanoTime() + millis * 1_000_000;
    while (System.nanoTime() < end) {
      for (int i = 0; i < 10_000; i++) {
        sink++;
      }
    }
  }

  private static void waiting() throws InterruptedException {
    Object monitor = new Object();
    synchronized (monitor) {
      monitor.wait(millis);
    }
  }

  private static void parked() {
    LockSupport.parkNanos(millis * 1_000_000);
  }

  private static void blocked() throws InterruptedException {
    Object monitor = new Object();
    CountDownLatch held = new CountDownLatch(1);
    Tasks.start("holder", () -> hold(monitor, held));
    held.await();
    synchronized (monitor) {
      sink++;
    }
  }

  private static void hold(Object monitor, CountDownLatch held) throws InterruptedException {
    synchronized (monitor) {
      held.countDown();
      Thread.sleep(millis);
    }
  }

  private static void io() throws IOException {
    readSilence(millis);
  }

  private static void readSilence(long timeoutMillis) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket silent = new ServerSocket(0, 1, loopback);
        Socket client = new Socket(loopback, silent.getLocalPort())) {
      client.setSoTimeout((int) timeoutMillis);
      sink += client.getInputStream().read();
    } catch (SocketTimeoutException expected) {
      sink++;
    }
  }

  private static void collect() throws InterruptedException {
    Object[] objects = new Object[OBJECTS_TO_MARK];
    for (int i = 0; i < objects.length; i++) {
      objects[i] = new int[1];
    }
    while (!finished) {
      long start = System.nanoTime();
      System.gc();
      Thread.sleep((System.nanoTime() - start) / 1_000_000);
    }
    sink += objects.length;
  }
}
