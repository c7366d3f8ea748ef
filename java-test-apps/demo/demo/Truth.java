package demo;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpChannel;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.handler.HandlerWrapper;

/**
 * The server's own measurements of its requests, which tests hold a recording against. For each
 * endpoint it prints lines such as "@ GET /orders/{id} count 1200": count, errors, p50, p99, max,
 * cpu and bytes. The last two are sums, and times are in nanoseconds.
 *
 * <p>It measures as a handler, and adds up as a listener of the connector. That keeps the adding
 * up, which takes a lock, out of the time that a recording sees.
 */
final class Truth extends HandlerWrapper implements HttpChannel.Listener {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final Endpoint[] ENDPOINTS = Endpoint.values();

  private final Map<Endpoint, Figures> figures = new EnumMap<>(Endpoint.class);
  private final ThreadLocal<Usage> lastUsage = ThreadLocal.withInitial(Usage::new);

  /** What the calling thread has allocated so far. */
  @SuppressWarnings("deprecation") // Java 8 has no other way to the thread's id
  static long allocatedBytes() {
    return THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
  }

  /** Returns a handler that measures the requests of `application` that come by `connector`. */
  Handler measure(Handler application, Connector connector) {
    connector.addBean(this, false);
    for (Endpoint endpoint : ENDPOINTS) {
      figures.put(endpoint, new Figures());
    }
    setHandler(application);
    return this;
  }

  @Override
  public void handle(
      String path, Request base, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    long start = System.nanoTime();
    Usage usage = lastUsage.get();
    long bytesBefore = allocatedBytes();
    long cpuBefore = THREADS.getCurrentThreadCpuTime();
    super.handle(path, base, request, response);
    usage.cpu = THREADS.getCurrentThreadCpuTime() - cpuBefore;
    usage.bytes = allocatedBytes() - bytesBefore;
    usage.latency = System.nanoTime() - start;
  }

  @Override
  public void onAfterDispatch(Request request) {
    Usage usage = lastUsage.get();
    int status = request.getResponse().getStatus();
    boolean hasFailed = status >= HttpServletResponse.SC_INTERNAL_SERVER_ERROR;
    for (Endpoint endpoint : ENDPOINTS) {
      if (endpoint.matches(request.getMethod(), request.getRequestURI())) {
        figures.get(endpoint).add(usage.latency, usage.cpu, usage.bytes, hasFailed);
      }
    }
  }

  void print() {
    figures.forEach((endpoint, measured) -> measured.print("@ " + endpoint.title()));
  }

  /** One request's. */
  private static final class Usage {
    long latency;
    long cpu;
    long bytes;
  }

  /** One endpoint's. */
  private static final class Figures {
    /** The percentiles are those of the first so many requests. */
    private static final int MAX_LATENCIES = 1 << 20;

    private final LongBuffer latencies =
        ByteBuffer.allocateDirect(MAX_LATENCIES * Long.BYTES).asLongBuffer();
    private long count;
    private long errors;
    private long totalCpu;
    private long totalBytes;

    synchronized void add(long latency, long cpu, long bytes, boolean hasFailed) {
      if (latencies.hasRemaining()) {
        latencies.put(latency);
      }
      count++;
      errors += hasFailed ? 1 : 0;
      totalCpu += cpu;
      totalBytes += bytes;
    }

    synchronized void print(String prefix) {
      if (count == 0) {
        return;
      }
      long[] sorted = new long[latencies.position()];
      Arrays.setAll(sorted, latencies::get);
      Arrays.sort(sorted);
      System.out.println(prefix + " count " + count);
      System.out.println(prefix + " errors " + errors);
      System.out.println(prefix + " p50 " + percentile(sorted, 50));
      System.out.println(prefix + " p99 " + percentile(sorted, 99));
      System.out.println(prefix + " max " + percentile(sorted, 100));
      System.out.println(prefix + " cpu " + totalCpu);
      System.out.println(prefix + " bytes " + totalBytes);
    }

    /** The smallest value that is not below `percent` of the values. */
    private static long percentile(long[] sorted, int percent) {
      return sorted[(sorted.length * percent + 99) / 100 - 1];
    }
  }
}
