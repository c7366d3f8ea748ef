package testapps;

import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.util.regex.Pattern;

/** Loads classes, and then takes a branch that compiled code has left out. */
public final class WarmingUp {
  private static final int CALLS = 200_000;
  private static volatile long sink;

  private WarmingUp() {}

  private static long step(int value) {
    return value < CALLS ? value + 1 : Pattern.compile("a+" + value).pattern().length();
  }

  /** Reports how many classes it loaded. */
  public static void main(String[] args) {
    ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
    final long before = classes.getTotalLoadedClassCount();
    for (int i = 0; i <= CALLS; i++) {
      sink = step(i);
    }
    Report.put("classes", classes.getTotalLoadedClassCount() - before);
    Report.put("classes since launch", classes.getTotalLoadedClassCount());
  }
}
