package demo;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Clients of {@link Service}, on the loopback address, at a fixed pace and for a fixed time. In a
 * round, a client places an order and lists its orders. In the second half some orders are large.
 *
 * <p>Usage: {@code Load PORT SECONDS ROUNDS_PER_SECOND}. Prints each phase's name and start.
 */
public final class Load {
  private static final int CLIENTS = 4;
  private static final int CUSTOMERS = 500;
  private static final int SMALL_ORDER_LINES = 5;
  private static final int LARGE_ORDER_LINES = 6000;
  private static final int ROUNDS_PER_LARGE_ORDER = 8;
  private static final int WARM_UP_MILLIS = 500;
  private static final int TIMEOUT_MILLIS = 30_000;

  private final String smallLines = lines(SMALL_ORDER_LINES);
  private final byte[] largeOrder = order(0, lines(LARGE_ORDER_LINES));
  private final ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
  private final int port;
  private final long roundNanos;

  private Load(int port, int roundsPerSecond) {
    this.port = port;
    this.roundNanos = TimeUnit.SECONDS.toNanos(CLIENTS) / roundsPerSecond;
  }

  public static void main(String[] args) throws Exception {
    Load load = new Load(Integer.parseInt(args[0]), Integer.parseInt(args[2]));
    long halfMillis = TimeUnit.SECONDS.toMillis(Integer.parseInt(args[1])) / 2;
    try {
      load.runPhase("warm-up", WARM_UP_MILLIS, false);
      load.runPhase("small", halfMillis, false);
      load.runPhase("large", halfMillis, true);
      announce("end");
    } finally {
      load.clients.shutdownNow();
    }
  }

  private static void announce(String phase) {
    System.out.println(phase + " " + System.currentTimeMillis());
  }

  private void runPhase(String name, long millis, boolean large) throws Exception {
    announce(name);
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    Callable<Void> client = () -> runClient(end, large);
    for (Future<Void> result : clients.invokeAll(Collections.nCopies(CLIENTS, client))) {
      result.get();
    }
  }

  private Void runClient(long end, boolean large) throws Exception {
    long due = System.nanoTime();
    for (int round = 0; System.nanoTime() < end; round++) {
      int customer = ThreadLocalRandom.current().nextInt(CUSTOMERS);
      boolean bulk = large && round % ROUNDS_PER_LARGE_ORDER == 0;
      post(bulk ? largeOrder : order(customer, smallLines));
      drain(connect("customer=" + customer));
      due += roundNanos;
      TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
    }
    return null;
  }

  private void post(byte[] order) throws IOException, URISyntaxException {
    HttpURLConnection connection = connect(null);
    connection.setDoOutput(true);
    connection.setRequestProperty("Content-Type", "application/json");
    try (OutputStream body = connection.getOutputStream()) {
      body.write(order);
    }
    drain(connection);
  }

  private HttpURLConnection connect(String query) throws IOException, URISyntaxException {
    String host = InetAddress.getLoopbackAddress().getHostAddress();
    URI address = new URI("http", null, host, port, "/orders", query, null);
    HttpURLConnection connection =
        (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    return connection;
  }

  private static void drain(HttpURLConnection connection) throws IOException {
    try (InputStream answer = connection.getInputStream()) {
      while (answer.read() >= 0) {
        continue;
      }
    }
  }

  private static byte[] order(int customer, String lines) {
    String text = "{\"customer\":" + customer + ",\"lines\":" + lines + "}";
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static String lines(int count) {
    StringJoiner lines = new StringJoiner(",", "[", "]");
    for (int i = 0; i < count; i++) {
      lines.add(
          "{\"article\":\"A-"
              + i
              + "\",\"note\":\"Deliver to the loading dock before noon\",\"quantity\":"
              + (1 + i % 9)
              + ",\"cents\":"
              + (199 + i)
              + "}");
    }
    return lines.toString();
  }
}
