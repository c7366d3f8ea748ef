package servers;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import testapps.Meter;
import testapps.Report;

/** What every server does for a path, and what that cost by the JVM's own counters. */
final class Endpoints {
  /** Sends a response with this status. */
  interface Reply {
    void send(int status) throws Exception;
  }

  static final int OK = 200;
  static final int NOT_FOUND = 404;
  static final int UNAVAILABLE = 503;

  private static final int ARRAYS = 1000;
  private static final int ARRAY_BYTES = 4000;
  private static final long BUSY_NS = 2_000_000;
  private static final long ORDER_MILLIS = 300;
  private static final long PAUSE_MILLIS = 20;
  private static final ScheduledExecutorService TIMER = Executors.newScheduledThreadPool(1);
  private static final List<long[]> COSTS = new ArrayList<>();

  private static volatile Object escaped;

  private Endpoints() {}

  static boolean isAsynchronous(String path) {
    return path.startsWith("/later");
  }

  /** Replies before it returns, unless the path is asynchronous. */
  static void serve(String path, Reply reply) throws Exception {
    if (path.startsWith("/orders")) {
      order(reply);
    } else if (isAsynchronous(path)) {
      int status = path.equals("/later") ? OK : UNAVAILABLE;
      TIMER.schedule(() -> replyLater(reply, status), PAUSE_MILLIS, TimeUnit.MILLISECONDS);
    } else if (path.equals("/throw")) {
      throw new IllegalStateException("planted");
    } else if (path.equals("/unavailable")) {
      reply.send(UNAVAILABLE);
    } else {
      reply.send(path.startsWith("/missing") ? NOT_FOUND : OK);
    }
  }

  private static Void replyLater(Reply reply, int status) throws Exception {
    reply.send(status);
    return null;
  }

  private static void order(Reply reply) throws Exception {
    long startNs = System.nanoTime();
    long cpu = Meter.threadCpu();
    long bytes = Meter.threadAllocated();
    compute();
    Thread.sleep(ORDER_MILLIS);
    reply.send(OK);
    long[] cost = {
      System.nanoTime() - startNs, Meter.threadCpu() - cpu, Meter.threadAllocated() - bytes
    };
    synchronized (COSTS) {
      COSTS.add(cost);
    }
  }

  private static void compute() {
    for (int i = 0; i < ARRAYS; i++) {
      escaped = new byte[ARRAY_BYTES];
    }
    for (long end = System.nanoTime() + BUSY_NS; System.nanoTime() < end; ) {
      escaped = null;
    }
  }

  /** Prints each order's cost, in the order of their ends. */
  static void report() {
    synchronized (COSTS) {
      for (int i = 0; i < COSTS.size(); i++) {
        Report.put("latency." + i, COSTS.get(i)[0]);
        Report.put("cpu." + i, COSTS.get(i)[1]);
        Report.put("allocated." + i, COSTS.get(i)[2]);
      }
    }
  }
}
