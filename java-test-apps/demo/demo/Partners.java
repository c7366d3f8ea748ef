package demo;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The downstream services, a bank and a carrier, on the loopback address. Prints their port, and
 * serves until its input ends.
 */
public final class Partners {
  private static final int BANK_MILLIS = 3;
  private static final int CHARGES_PER_SLOW_CHARGE = 40;
  private static final int CARRIER_MILLIS = 20;
  private static final int SHIPPING_CENTS = 495;

  private static final AtomicLong CHARGES = new AtomicLong();

  private Partners() {}

  public static void main(String[] args) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/bank/", Partners::charge);
    server.createContext("/carrier/", call -> answer(call, CARRIER_MILLIS, SHIPPING_CENTS));
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
    System.out.println(server.getAddress().getPort());
    ChildJvm.awaitEndOfInput();
    System.exit(0);
  }

  private static void charge(HttpExchange call) throws IOException {
    long receipt = CHARGES.incrementAndGet();
    boolean isSlow =
        Settings.TAIL == Settings.Tail.DOWNSTREAM && receipt % CHARGES_PER_SLOW_CHARGE == 0;
    answer(call, isSlow ? Settings.TAIL_MILLIS : BANK_MILLIS, receipt);
  }

  private static void answer(HttpExchange call, int delayMillis, long value) throws IOException {
    try {
      Thread.sleep(delayMillis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    byte[] text = Long.toString(value).getBytes(StandardCharsets.UTF_8);
    call.sendResponseHeaders(HttpURLConnection.HTTP_OK, text.length);
    try (OutputStream body = call.getResponseBody()) {
      body.write(text);
    }
  }
}
