package demo;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.DataInputStream;
import java.io.IOException;
import java.sql.SQLException;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/**
 * POST /orders takes an order, GET /orders/ID shows one, and GET /orders?customer=N lists that
 * customer's latest.
 */
@SuppressWarnings("serial")
final class OrderHandler extends JsonServlet {
  private static final int BULK_ORDER_BYTES = 64 * 1024;
  private static final int MAX_ORDER_BYTES = 4 * 1024 * 1024;

  private final OrderStore store;
  private final OrderCache cache;

  OrderHandler(OrderStore store, OrderCache cache) {
    this.store = store;
    this.cache = cache;
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    try {
      if (request.getPathInfo() == null) {
        answer(response, store.latestOrders(Integer.parseInt(request.getParameter("customer"))));
      } else {
        answer(response, store.order(idOf(request)));
      }
    } catch (SQLException e) {
      throw new ServletException(e);
    }
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    try {
      if (request.getContentLengthLong() > MAX_ORDER_BYTES) {
        response.sendError(HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE);
      } else if (request.getContentLength() >= BULK_ORDER_BYTES) {
        answer(response, acceptBulkOrder(request));
      } else {
        answer(response, acceptOrder(JSON.readTree(request.getInputStream())));
      }
    } catch (SQLException e) {
      throw new ServletException(e);
    }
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
    JsonNode order = JSON.readTree(body);
    long id = acceptOrder(order);
    store.addDocument(id, body);
    cache.put(id, order);
    return id;
  }
}
