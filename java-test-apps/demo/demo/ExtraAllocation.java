package demo;

import java.io.IOException;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.handler.HandlerWrapper;

/** A planted regression: each request allocates a fixed percentage more than it needs. */
final class ExtraAllocation extends HandlerWrapper {
  private static final int ARRAY_HEADER_BYTES = 16;

  /** Keeps the compiler from leaving the allocation out. */
  static volatile byte[] waste;

  ExtraAllocation(Handler application) {
    setHandler(application);
  }

  @Override
  public void handle(
      String path, Request base, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    long before = Truth.allocatedBytes();
    super.handle(path, base, request, response);
    long extra = (Truth.allocatedBytes() - before) * Settings.EXTRA_ALLOCATION_PERCENT / 100;
    waste = new byte[(int) Math.max(0, extra - ARRAY_HEADER_BYTES)];
  }
}
