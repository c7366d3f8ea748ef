package testapps;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/**
 * Sleeps, reports its uptime, and then asks for more memory than a small heap has.
 *
 * <p>Usage: {@code ExhaustHeap MILLIS}.
 */
public final class ExhaustHeap {
  private static final int ARRAY_BYTES = 16_000_000;

  private ExhaustHeap() {}

  public static void main(String[] args) throws InterruptedException {
    Thread.sleep(Long.parseLong(args[0]));
    Report.put("uptime", ManagementFactory.getRuntimeMXBean().getUptime() * 1_000_000);
    List<byte[]> hoard = new ArrayList<>();
    while (true) {
      hoard.add(new byte[ARRAY_BYTES]);
    }
  }
}
