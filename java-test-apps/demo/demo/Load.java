package demo;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Clients of {@link Service}, on the loopback address, at a fixed pace and for a fixed time. They
 * call the endpoints in the proportions of {@link Settings#MIX}. In the second half some orders are
 * large.
 *
 * <p>Usage: {@code Load PORT SECONDS REQUESTS_PER_SECOND}. Prints each phase's name and start, and
 * at the end lines such as "@ GET /orders/{id} sent 1200".
 */
public final class Load {
  private static final int CLIENTS = 4;
  private static final int CUSTOMERS = 500;
  private static final int SMALL_ORDER_LINES = 5;
  private static final int LARGE_ORDER_LINES = 6000;
  private static final int ORDERS_PER_LARGE_ORDER = 8;
  private static final int WARM_UP_MILLIS = 500;
  private static final int TURNS_SEED = 1;

  private final String smallLines = lines(SMALL_ORDER_LINES);
  private final byte[] largeOrder = order(0, lines(LARGE_ORDER_LINES));
  private final ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
  private final List<Endpoint> turns = turns(Settings.MIX);
  private final AtomicLong nextTurn = new AtomicLong();
  private final Map<Endpoint, Long> sent = new ConcurrentHashMap<>();
  private final int port;
  private final long nanosPerRequest;

  private Load(int port, int requestsPerSecond) {
    this.port = port;
    this.nanosPerRequest = TimeUnit.SECONDS.toNanos(CLIENTS) / requestsPerSecond;
  }

  public static void main(String[] args) throws Exception {
    Load load = new Load(Integer.parseInt(args[0]), Integer.parseInt(args[2]));
    long halfMillis = TimeUnit.SECONDS.toMillis(Integer.parseInt(args[1])) / 2;
    try {
      load.runPhase("warm-up", WARM_UP_MILLIS, false);
      load.runPhase("small", halfMillis, false);
      load.runPhase("large", halfMillis, Settings.HAS_LARGE_ORDERS);
      announce("end");
    } finally {
      load.clients.shutdownNow();
    }
    load.sent.forEach((endpoint, n) -> System.out.println("@ " + endpoint.title() + " sent " + n));
  }

  /** Each endpoint as often as its weight says, in an order that is the same in every run. */
  private static List<Endpoint> turns(String mix) {
    List<Endpoint> turns = new ArrayList<>();
    for (String part : mix.split(",")) {
      String[] nameAndWeight = part.split("=");
      Endpoint endpoint = Endpoint.valueOf(nameAndWeight[0].toUpperCase(Locale.ROOT));
      turns.addAll(Collections.nCopies(Integer.parseInt(nameAndWeight[1]), endpoint));
    }
    Collections.shuffle(turns, new Random(TURNS_SEED));
    return turns;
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
    while (System.nanoTime() < end) {
      call(turns.get((int) (nextTurn.getAndIncrement() % turns.size())), large);
      due += nanosPerRequest;
      TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
    }
    return null;
  }

  private void call(Endpoint endpoint, boolean large) throws IOException {
    long id = sent.merge(endpoint, 1L, Long::sum);
    int customer = ThreadLocalRandom.current().nextInt(CUSTOMERS);
    String path = endpoint.hasId() ? endpoint.path + id : endpoint.path;
    String query = endpoint == Endpoint.LIST ? "customer=" + customer : null;
    HttpURLConnection connection = Http.connect(port, path, query);
    connection.setRequestMethod(endpoint.method);
    if (endpoint == Endpoint.PLACE) {
      boolean bulk = large && id % ORDERS_PER_LARGE_ORDER == 0;
      send(connection, bulk ? largeOrder : order(customer, smallLines));
    }
    // Only this failure is expected. For any other, getInputStream throws.
    boolean isUnavailable = connection.getResponseCode() == HttpURLConnection.HTTP_UNAVAILABLE;
    Http.read(isUnavailable ? connection.getErrorStream() : connection.getInputStream());
  }

  private static void send(HttpURLConnection connection, byte[] json) throws IOException {
    connection.setDoOutput(true);
    connection.setRequestProperty("Content-Type", "application/json");
    try (OutputStream body = connection.getOutputStream()) {
      body.write(json);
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
