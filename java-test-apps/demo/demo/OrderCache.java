package demo;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.Map;

/** The latest bulk orders, parsed. */
final class OrderCache {
  private static final int CAPACITY = 40;

  private final Map<Long, JsonNode> orders = new LinkedHashMap<>();

  synchronized void put(long id, JsonNode order) {
    orders.put(id, order);
    if (orders.size() > CAPACITY) {
      orders.remove(orders.keySet().iterator().next());
    }
  }
}
