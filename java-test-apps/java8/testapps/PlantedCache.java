package testapps;

import java.util.ArrayList;
import java.util.List;

/**
 * Fills a cache that it keeps and one that it drops, then leaks at an even pace among garbage.
 * Reports the bytes that are still alive.
 *
 * <p>Usage: {@code PlantedCache CACHE_MEGABYTES LEAK_SECONDS}.
 */
public final class PlantedCache {
  private static final int ENTRY_BYTES = 1000;
  private static final int ENTRY_LENGTH = ENTRY_BYTES - 16;
  private static final int STEPS_PER_SECOND = 4;
  private static final int LEAKED_ENTRIES_PER_STEP = 8000;
  private static final int GARBAGE_ENTRIES_PER_STEP = 20_000;

  private static final List<byte[]> LEAKED = new ArrayList<>(1_000_000);
  private static byte[][] kept;
  private static byte[][] dropped;
  private static volatile Object garbage;

  private PlantedCache() {}

  public static void main(String[] args) throws InterruptedException {
    kept = new byte[Integer.parseInt(args[0]) * 1_000_000 / ENTRY_BYTES][];
    dropped = new byte[kept.length / 2][];
    fillKept();
    fillDropped();
    System.gc();
    dropped = null;
    for (int step = 0; step < Integer.parseInt(args[1]) * STEPS_PER_SECOND; step++) {
      leak();
      litter();
      System.gc();
      Thread.sleep(1000 / STEPS_PER_SECOND);
    }
    litter(); // no collection has seen this, so it does not count as alive
    Report.put("fillKept", (long) kept.length * ENTRY_BYTES);
    Report.put("leak", (long) LEAKED.size() * ENTRY_BYTES);
  }

  private static void fillKept() {
    for (int i = 0; i < kept.length; i++) {
      kept[i] = new byte[ENTRY_LENGTH];
    }
  }

  private static void fillDropped() {
    for (int i = 0; i < dropped.length; i++) {
      dropped[i] = new byte[ENTRY_LENGTH];
    }
  }

  private static void leak() {
    for (int i = 0; i < LEAKED_ENTRIES_PER_STEP; i++) {
      LEAKED.add(new byte[ENTRY_LENGTH]);
    }
  }

  private static void litter() {
    for (int i = 0; i < GARBAGE_ENTRIES_PER_STEP; i++) {
      garbage = new byte[ENTRY_LENGTH];
    }
  }
}
