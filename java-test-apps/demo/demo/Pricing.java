package demo;

/** What an order costs. */
final class Pricing {
  private static final int ORDERS_PER_COUPON_ORDER = 40;
  private static final int COUPONS = 25;
  private static final int BASE_CENTS = 1999;
  private static final int MAX_DISCOUNT_CENTS = 997;
  private static final long COUPON_MIXER = 0x9E3779B97F4A7C15L;

  private Pricing() {}

  static long total(long order) {
    boolean hasCoupons = Settings.TAIL == Settings.Tail.CPU && order % ORDERS_PER_COUPON_ORDER == 0;
    return BASE_CENTS - (hasCoupons ? bestDiscount(order) : 0);
  }

  /** The rare, costly path: it tries every combination of the coupons. */
  private static long bestDiscount(long order) {
    long best = 0;
    for (long combination = 0; combination < 1L << COUPONS; combination++) {
      best = Math.max(best, ((combination ^ order) * COUPON_MIXER + best) % MAX_DISCOUNT_CENTS);
    }
    return best;
  }
}
