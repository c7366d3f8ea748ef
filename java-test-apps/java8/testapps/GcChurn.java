package testapps;

/**
 * Makes short-lived garbage beside a small live set, and now and then asks for a full collection.
 *
 * <p>Usage: {@code GcChurn ROUNDS}. A round allocates 100 MB and ends with System.gc.
 */
public final class GcChurn {
  private static final int ARRAYS_PER_ROUND = 500_000;
  private static final int ARRAY_BYTES = 184;
  private static final int KEEP_ONE_IN = 50;
  private static final Object[] KEPT = new Object[20_000];

  private static volatile Object garbage;

  private GcChurn() {}

  public static void main(String[] args) {
    int kept = 0;
    for (int round = 0; round < Integer.parseInt(args[0]); round++) {
      for (int i = 0; i < ARRAYS_PER_ROUND; i++) {
        garbage = new byte[ARRAY_BYTES];
        if (i % KEEP_ONE_IN == 0) {
          KEPT[kept++ % KEPT.length] = garbage;
        }
      }
      System.gc();
    }
  }
}
