package demo;

import java.util.Locale;

/** The demo's switches, which are system properties. */
final class Settings {
  /** What makes a few calls of "POST /checkout/{id}" much slower than the rest. */
  enum Tail {
    NONE,
    /** Another thread holds the audit log's lock for a while. */
    LOCK,
    /** Another thread collects the whole heap. */
    GC,
    /** The bank is slow to answer. */
    DOWNSTREAM,
    /** The order takes a rare, costly path. */
    CPU
  }

  /** {@code -Ddemo.tail=lock|gc|downstream|cpu|none}. */
  static final Tail TAIL =
      Tail.valueOf(System.getProperty("demo.tail", "lock").toUpperCase(Locale.ROOT));

  /** {@code -Ddemo.tailMillis=120} is how long the lock is held, or the slow bank takes. */
  static final int TAIL_MILLIS = Integer.getInteger("demo.tailMillis", 120);

  /** {@code -Ddemo.extraAllocation=10} makes every request allocate 10% more. */
  static final int EXTRA_ALLOCATION_PERCENT = Integer.getInteger("demo.extraAllocation", 0);

  /** {@code -Ddemo.truth=true} has the server measure its own requests: see {@link Truth}. */
  static final boolean REPORTS_TRUTH = Boolean.getBoolean("demo.truth");

  /** {@code -Ddemo.largeOrders=false} keeps the second half of the load like the first. */
  static final boolean HAS_LARGE_ORDERS =
      Boolean.parseBoolean(System.getProperty("demo.largeOrders", "true"));

  /** {@code -Ddemo.mix=order=3,checkout=1} weighs the {@link Endpoint}s that the load calls. */
  static final String MIX =
      System.getProperty("demo.mix", "place=18,list=10,order=8,stock=6,checkout=7,shipping=1");

  private Settings() {}
}
