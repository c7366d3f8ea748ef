package testapps;

import java.nio.file.Path;
import java.nio.file.Paths;

/**
 * Runs {@link GcChurn} inside a JFR recording of GC events, which starts and ends just after a full
 * collection, so that no concurrent cycle lies across either end. The API of Java 8 has no JFR.
 *
 * <p>Usage: {@code RecordedGcChurn FILE ROUNDS}.
 */
public final class RecordedGcChurn {
  private static final String[] EVENTS = {
    "GarbageCollection", "GCPhasePause", "GCHeapSummary", "GCConfiguration", "JVMInformation"
  };
  private static final long MARGIN_MILLIS = 20;

  private RecordedGcChurn() {}

  public static void main(String[] args) throws ReflectiveOperationException, InterruptedException {
    Class<?> type = Class.forName("jdk.jfr.Recording");
    Object warmUp = type.getConstructor().newInstance();
    type.getMethod("start").invoke(warmUp);
    type.getMethod("close").invoke(warmUp);
    Object recording = type.getConstructor().newInstance();
    for (String event : EVENTS) {
      type.getMethod("enable", String.class).invoke(recording, "jdk." + event);
    }
    System.gc();
    Thread.sleep(MARGIN_MILLIS);
    type.getMethod("start").invoke(recording);
    Thread.sleep(MARGIN_MILLIS);
    GcChurn.main(new String[] {args[1]});
    Thread.sleep(MARGIN_MILLIS);
    type.getMethod("stop").invoke(recording);
    type.getMethod("dump", Path.class).invoke(recording, Paths.get(args[0]));
  }
}
