package testapps;

import java.lang.reflect.Method;

/**
 * Calls for another profiler to trace: in each round {@code compute}, which calls {@code inner},
 * then {@code doze}, then work that is in neither.
 *
 * <p>Usage: {@code TracedCalls ROUNDS [spans]}. With "spans", it marks the two calls with
 * async-profiler's spans, whose jar must be on the class path.
 */
public final class TracedCalls {
  private static final int WORK_STEPS = 2_000_000;
  private static final int DOZE_MILLIS = 25;

  private static volatile long result;
  private static Method startSpan;
  private static Method endSpan;

  private TracedCalls() {}

  public static void main(String[] args) throws Exception {
    if (args.length > 1) {
      Class<?> span = Class.forName("one.profiler.Span");
      startSpan = span.getMethod("start");
      endSpan = span.getMethod("end", long.class, String.class);
    }
    for (int round = Integer.parseInt(args[0]); round > 0; round--) {
      Object start = start();
      compute();
      end(start, "compute");
      start = start();
      doze();
      end(start, "doze");
      between();
    }
  }

  private static Object start() throws ReflectiveOperationException {
    return startSpan == null ? null : startSpan.invoke(null);
  }

  private static void end(Object start, String tag) throws ReflectiveOperationException {
    if (endSpan != null) {
      endSpan.invoke(null, start, tag);
    }
  }

  private static void compute() {
    inner();
  }

  private static void inner() {
    work();
  }

  private static void doze() throws InterruptedException {
    Thread.sleep(DOZE_MILLIS);
  }

  private static void between() {
    work();
  }

  private static void work() {
    long value = result;
    for (long step = 1; step < WORK_STEPS; step++) {
      value += value % step + 1;
    }
    result = value;
  }
}
