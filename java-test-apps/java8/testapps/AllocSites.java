package testapps;

import java.io.IOException;
import java.util.Random;

/**
 * Allocates about as many bytes at each of five sites, whose objects take from 24 B to 8 MB, on the
 * thread "sites". Reports each site's bytes.
 *
 * <p>Usage: {@code AllocSites fixed|random MEGABYTES_EACH}. In the fixed order the smallest objects
 * follow the largest, which is the worst case for the JVM's sampler. With the property "waits", it
 * prints "ready" and waits for a line before it starts, and prints "done" and waits again after.
 */
public final class AllocSites {
  private static final String[] SITES = {"site24B", "site1kB", "site100kB", "site500kB", "site8MB"};
  private static final int STEP_BYTES = 500_000;
  private static final int LARGEST_BYTES = 8_000_000;
  private static final int ARRAY_HEADER_BYTES = 16;

  private static final Object[] ESCAPED = new Object[16];
  private static int largestVisits;

  private AllocSites() {}

  public static void main(String[] args) throws InterruptedException, IOException {
    boolean shuffled = args[0].equals("random");
    long steps = Long.parseLong(args[1]) * 1_000_000 / STEP_BYTES * SITES.length;
    pause("ready");
    Tasks.start("sites", () -> allocate(shuffled, steps)).join();
    pause("done");
  }

  private static void pause(String word) throws IOException {
    if (Boolean.getBoolean("waits")) {
      System.out.println(word);
      System.in.read();
    }
  }

  private static void allocate(boolean shuffled, long steps) {
    Random random = new Random(1);
    long[] bytes = new long[SITES.length];
    for (long step = 0; step < steps; step++) {
      int site = shuffled ? random.nextInt(SITES.length) : (int) (step % SITES.length);
      long before = Meter.threadAllocated();
      visit(site);
      bytes[site] += Meter.threadAllocated() - before;
    }
    for (int site = 0; site < SITES.length; site++) {
      Report.put(SITES[site], bytes[site]);
    }
  }

  private static void visit(int site) {
    if (site == 0) {
      site24B();
    } else if (site == 1) {
      site1kB();
    } else if (site == 2) {
      site100kB();
    } else if (site == 3) {
      site500kB();
    } else if (++largestVisits % (LARGEST_BYTES / STEP_BYTES) == 0) {
      site8MB();
    }
  }

  private static void site24B() {
    for (int i = 0; i < STEP_BYTES / 24; i++) {
      ESCAPED[i & 7] = new long[1];
    }
  }

  private static void site1kB() {
    for (int i = 0; i < STEP_BYTES / 1000; i++) {
      ESCAPED[i & 7] = new byte[1000 - ARRAY_HEADER_BYTES];
    }
  }

  private static void site100kB() {
    for (int i = 0; i < STEP_BYTES / 100_000; i++) {
      ESCAPED[i & 7] = new byte[100_000 - ARRAY_HEADER_BYTES];
    }
  }

  private static void site500kB() {
    ESCAPED[0] = new byte[STEP_BYTES - ARRAY_HEADER_BYTES];
  }

  private static void site8MB() {
    ESCAPED[0] = new byte[LARGEST_BYTES - ARRAY_HEADER_BYTES];
  }
}
