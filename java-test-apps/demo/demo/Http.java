package demo;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;

/** Calls to a server on the loopback address. */
final class Http {
  private static final int TIMEOUT_MILLIS = 30_000;

  private Http() {}

  /** The query may be null. */
  static HttpURLConnection connect(int port, String path, String query) throws IOException {
    String host = InetAddress.getLoopbackAddress().getHostAddress();
    try {
      URI address = new URI("http", null, host, port, path, query, null);
      HttpURLConnection connection =
          (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
      connection.setConnectTimeout(TIMEOUT_MILLIS);
      connection.setReadTimeout(TIMEOUT_MILLIS);
      return connection;
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }

  /**
   * Reads a short answer to its end, which frees the connection for the next call, and closes it.
   */
  static String read(InputStream answer) throws IOException {
    try (InputStream input = answer) {
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      for (int next = input.read(); next >= 0; next = input.read()) {
        text.write(next);
      }
      return text.toString("UTF-8");
    }
  }
}
