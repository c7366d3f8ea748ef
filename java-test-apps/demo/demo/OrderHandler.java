package demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.DataInputStream;
import java.io.IOException;
import java.sql.SQLException;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.handler.AbstractHandler;

/** POST /orders takes an order, and GET /orders?customer=N lists that customer's latest. */
final class OrderHandler extends AbstractHandler {
  private static final int BULK_ORDER_BYTES = 64 * 1024;
  private static final int LARGEST_ORDER_BYTES = 4 * 1024 * 1024;

  private final ObjectMapper json = new ObjectMapper();
  private final OrderStore store;
  private final OrderCache cache;

  OrderHandler(OrderStore store, OrderCache cache) {
    this.store = store;
    this.cache = cache;
  }

  @Override
  public void handle(
      String path, Request base, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    base.setHandled(true);
    if (request.getContentLengthLong() > LARGEST_ORDER_BYTES) {
      response.sendError(HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE);
      return;
    }
    try {
      response.setContentType("application/json");
      json.writeValue(response.getOutputStream(), answer(request));
    } catch (SQLException e) {
      throw new ServletException(e);
    }
  }

  private Object answer(HttpServletRequest request) throws IOException, SQLException {
    if (request.getMethod().equals("GET")) {
      return store.latestOrders(Integer.parseInt(request.getParameter("customer")));
    }
    if (request.getContentLength() >= BULK_ORDER_BYTES) {
      return acceptBulkOrder(request);
    }
    return acceptOrder(json.readTree(request.getInputStream()));
  }

  private long acceptOrder(JsonNode order) throws SQLException {
    long cents = 0;
    for (JsonNode line : order.path("lines")) {
      cents += line.path("quantity").asLong() * line.path("cents").asLong();
    }
    return store.addOrder(order.path("customer").asInt(), cents);
  }

  /** The costly path: the whole body is buffered, parsed to a tree, stored and cached. */
  private long acceptBulkOrder(HttpServletRequest request) throws IOException, SQLException {
    byte[] body = new byte[request.getContentLength()];
    new DataInputStream(request.getInputStream()).readFully(body);
    JsonNode order = json.readTree(body);
    long id = acceptOrder(order);
    store.addDocument(id, body);
    cache.put(id, order);
    return id;
  }
}
