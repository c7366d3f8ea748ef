package servers;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;

/** The JDK's HttpServer. A failure is ended by closing the exchange, a success by its body. */
public final class JdkSite implements Main.Site {
  @Override
  public int start(InetSocketAddress address, Executor executor) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server = HttpServer.create(address, 0);
    server.setExecutor(executor);
    server.createContext("/", JdkSite::handle);
    server.start();
    return server.getAddress().getPort();
  }

  private static void handle(HttpExchange exchange) throws IOException {
    try {
      Endpoints.serve(exchange.getRequestURI().getPath(), status -> reply(exchange, status));
    } catch (Exception failure) {
      throw new IOException(failure);
    }
  }

  private static void reply(HttpExchange exchange, int status) throws IOException {
    exchange.sendResponseHeaders(status, 1);
    exchange.getResponseBody().write('.');
    if (status == Endpoints.OK) {
      exchange.getResponseBody().close();
    } else {
      exchange.close();
    }
  }
}
