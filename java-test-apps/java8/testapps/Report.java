package testapps;

/** Tells the test harness what a program measured of itself, as lines of "@ key value". */
public final class Report {
  private Report() {}

  /** Prints one figure. Times are in nanoseconds and sizes in bytes. */
  public static void put(String key, long value) {
    System.out.println("@ " + key + " " + value);
  }
}
