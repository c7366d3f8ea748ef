package demo;

import java.io.IOException;
import java.io.InputStream;

/** The service's calls to its {@link Partners}. */
final class PartnerClient {
  private final int port;

  PartnerClient(int port) {
    this.port = port;
  }

  /** Returns the receipt's number. */
  long charge(long order) throws IOException {
    InputStream receipt = Http.connect(port, "/bank/" + order, null).getInputStream();
    return Long.parseLong(Http.read(receipt));
  }

  /** Returns cents. */
  long quoteShipping(long order) throws IOException {
    InputStream quote = Http.connect(port, "/carrier/" + order, null).getInputStream();
    return Long.parseLong(Http.read(quote));
  }
}
