package demo;

import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;

/** The latest orders, in an in-memory database behind one connection and one lock. */
final class OrderStore {
  private static final int ORDER_SLOTS = 10_000;
  private static final int DOCUMENT_SLOTS = 50;

  private final Connection database = DriverManager.getConnection("jdbc:h2:mem:orders");
  private long orderCount;
  private long documentCount;

  OrderStore() throws SQLException {
    try (Statement schema = database.createStatement()) {
      schema.execute(
          "create table orders(slot int primary key, id bigint, customer int, cents bigint)");
      schema.execute("create index on orders(customer)");
      schema.execute("create table documents(slot int primary key, id bigint, body blob)");
    }
  }

  /** Returns the new order's id. */
  synchronized long addOrder(int customer, long cents) throws SQLException {
    long id = ++orderCount;
    try (PreparedStatement merge = database.prepareStatement("merge into orders values(?,?,?,?)")) {
      merge.setLong(1, id % ORDER_SLOTS);
      merge.setLong(2, id);
      merge.setInt(3, customer);
      merge.setLong(4, cents);
      merge.executeUpdate();
    }
    return id;
  }

  synchronized void addDocument(long id, byte[] body) throws SQLException {
    try (PreparedStatement merge =
        database.prepareStatement("merge into documents values(?,?,?)")) {
      merge.setLong(1, ++documentCount % DOCUMENT_SLOTS);
      merge.setLong(2, id);
      merge.setBlob(3, new ByteArrayInputStream(body));
      merge.executeUpdate();
    }
  }

  /** Returns the order's fields by name, or none if it is not among the latest. */
  synchronized Map<String, Long> order(long id) throws SQLException {
    Map<String, Long> fields = new LinkedHashMap<>();
    try (PreparedStatement query =
        database.prepareStatement("select customer, cents from orders where slot = ? and id = ?")) {
      query.setLong(1, id % ORDER_SLOTS);
      query.setLong(2, id);
      try (ResultSet rows = query.executeQuery()) {
        if (rows.next()) {
          fields.put("customer", rows.getLong(1));
          fields.put("cents", rows.getLong(2));
        }
      }
    }
    return fields;
  }

  /** Returns the totals in cents, by order id. */
  synchronized Map<Long, Long> latestOrders(int customer) throws SQLException {
    Map<Long, Long> totals = new LinkedHashMap<>();
    try (PreparedStatement query =
        database.prepareStatement(
            "select id, cents from orders where customer = ? order by id desc limit 5")) {
      query.setInt(1, customer);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          totals.put(rows.getLong(1), rows.getLong(2));
        }
      }
    }
    return totals;
  }
}
