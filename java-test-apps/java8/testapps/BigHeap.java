package testapps;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Fills the heap with orders that share customers and products at random, and dumps it.
 *
 * <p>Usage: {@code BigHeap OBJECTS FILE}.
 */
public final class BigHeap {
  /** A map entry, a key and its bytes, the order, a list and its array, and two lines. */
  private static final int OBJECTS_PER_ORDER = 8;

  private static final int ORDERS_PER_PARTY = 50;
  private static final Map<String, Order> ORDERS = new HashMap<>();
  private static final List<Party> CUSTOMERS = new ArrayList<>();
  private static final List<Party> PRODUCTS = new ArrayList<>();

  private BigHeap() {}

  public static void main(String[] args) throws IOException {
    int orders = Integer.parseInt(args[0]) / OBJECTS_PER_ORDER;
    int parties = orders / ORDERS_PER_PARTY + 1;
    for (int i = 0; i < parties; i++) {
      CUSTOMERS.add(new Party());
      PRODUCTS.add(new Party());
    }
    Random random = new Random(1);
    for (int i = 0; i < orders; i++) {
      Order order = new Order();
      order.customer = CUSTOMERS.get(random.nextInt(parties));
      order.customer.lastOrder = order;
      order.lines.add(new Line(PRODUCTS.get(random.nextInt(parties))));
      order.lines.add(new Line(PRODUCTS.get(random.nextInt(parties))));
      ORDERS.put("order-" + i, order);
    }
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
  }

  static final class Party {
    Order lastOrder;
  }

  static final class Order {
    final List<Line> lines = new ArrayList<>(2);
    Party customer;
    long time;
  }

  static final class Line {
    final Party product;
    int quantity;

    Line(Party product) {
      this.product = product;
    }
  }
}
