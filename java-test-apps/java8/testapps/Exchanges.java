package testapps;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Starts a server on loopback, sends it requests that end in every way, and stops it. */
final class Exchanges {
  private static final String[] PATHS = {"/answer", "/hand-over", "/throw", "/forget"};
  private static final int ROUNDS = 10;
  private static final int NO_CONTENT = 204;
  private static final int TIME_LIMIT_MILLIS = 60_000;

  private Exchanges() {}

  static void exchangeAll() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    ExecutorService pool = Executors.newFixedThreadPool(2);
    HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    server.setExecutor(pool);
    server.createContext("/answer", Exchanges::answer);
    server.createContext("/hand-over", exchange -> pool.submit(() -> answer(exchange)));
    server.createContext("/throw", exchange -> Jobs.failing());
    server.createContext("/forget", exchange -> {});
    server.start();
    for (int i = 0; i < ROUNDS * PATHS.length; i++) {
      String path = PATHS[i % PATHS.length];
      try (Socket socket = new Socket(loopback, server.getAddress().getPort())) {
        socket.setSoTimeout(TIME_LIMIT_MILLIS);
        String request = "GET " + path + " HTTP/1.1\r\nConnection: close\r\n\r\n";
        socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
        if (!path.equals("/forget")) {
          socket.getInputStream().read();
        }
      }
    }
    server.stop(0);
    pool.shutdown();
  }

  private static Void answer(HttpExchange exchange) throws IOException {
    exchange.sendResponseHeaders(NO_CONTENT, -1);
    exchange.close();
    return null;
  }
}
