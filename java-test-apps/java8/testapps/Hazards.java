package testapps;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.concurrent.ThreadLocalRandom;

/** Java code that has crashed or misled profilers. Each method is one short step. */
final class Hazards {
  private static final int DEEP_FRAMES = 1000;
  private static final int PATH_FRAMES = 24;
  private static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class));
  private static final MethodHandle INVOKER = SITE.dynamicInvoker();

  private static volatile Object escaped;
  private static volatile int sink;

  private Hazards() {}

  static void deepStack() {
    recurse(DEEP_FRAMES);
  }

  /** Allocates at the end of a random one of 16 million call paths. */
  static void distinctStacks() {
    for (int i = 0; i < 1000; i++) {
      left(ThreadLocalRandom.current().nextInt(), PATH_FRAMES);
    }
  }

  /** Raises the hardware faults that the JVM turns into exceptions. */
  static void faults() {
    int caught = 0;
    try {
      recurse(Integer.MAX_VALUE);
    } catch (StackOverflowError expected) {
      caught++;
    }
    try {
      sink += new int[][] {null}[0].length;
    } catch (NullPointerException expected) {
      caught++;
    }
    try {
      sink += 1 / (caught - 2);
    } catch (ArithmeticException expected) {
      return;
    }
    throw new IllegalStateException("a fault did not become an exception");
  }

  /** Invalidates the compiled code of {@link #callThroughSite}, while another thread runs it. */
  static void retarget() throws InterruptedException {
    SITE.setTarget(MethodHandles.constant(int.class, sink++));
    Thread.sleep(15);
  }

  static void callThroughSite() {
    int sum = 0;
    for (int i = 0; i < 100_000; i++) {
      sum = sum * 31 + callSite();
    }
    sink += sum;
  }

  static void shortThread() throws InterruptedException {
    Tasks.start("short-lived", Workloads::strings).join();
  }

  static void collect() throws InterruptedException {
    System.gc();
    Thread.sleep(100);
  }

  private static int callSite() {
    try {
      return (int) INVOKER.invokeExact();
    } catch (Throwable noTargetYet) {
      return 0;
    }
  }

  private static void recurse(int frames) {
    if (frames > 1) {
      recurse(frames - 1);
    } else {
      Workloads.strings();
    }
    sink++;
  }

  private static void left(int path, int frames) {
    if (frames == 0) {
      escaped = new byte[2000];
    } else if ((path & 1) == 0) {
      left(path >>> 1, frames - 1);
    } else {
      right(path >>> 1, frames - 1);
    }
  }

  private static void right(int path, int frames) {
    left(path, frames);
  }
}
