package testapps;

/**
 * Allocates as many bytes at each of three sites, in turns, in objects about as large as the
 * interval of the JVM's sampler.
 *
 * <p>Usage: {@code MediumObjects MEGABYTES_EACH}. Reports the bytes of one site as "each".
 */
public final class MediumObjects {
  private static final int TURN_BYTES = 40_000;
  private static final int ARRAY_HEADER_BYTES = 16;

  private static volatile Object escaped;

  private MediumObjects() {}

  public static void main(String[] args) {
    long turns = Long.parseLong(args[0]) * 1_000_000 / TURN_BYTES;
    for (long turn = 0; turn < turns; turn++) {
      site1kB();
      site10kB();
      site40kB();
    }
    Report.put("each", turns * TURN_BYTES);
  }

  private static void site1kB() {
    allocate(1000);
  }

  private static void site10kB() {
    allocate(10_000);
  }

  private static void site40kB() {
    allocate(40_000);
  }

  private static void allocate(int size) {
    for (int i = 0; i < TURN_BYTES / size; i++) {
      escaped = new byte[size - ARRAY_HEADER_BYTES];
    }
  }
}
