package testapps;

import java.io.IOException;
import java.nio.file.Path;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/**
 * Reports the objects and bytes that a thread allocated outside TLABs, from JFR's exact events.
 *
 * <p>Usage: {@code JfrOutsideTlab FILE THREAD}.
 */
public final class JfrOutsideTlab {
  private JfrOutsideTlab() {}

  public static void main(String[] args) throws IOException {
    long objects = 0;
    long bytes = 0;
    for (RecordedEvent event : RecordingFile.readAllEvents(Path.of(args[0]))) {
      if (event.getEventType().getName().equals("jdk.ObjectAllocationOutsideTLAB")
          && event.getThread() != null
          && args[1].equals(event.getThread().getJavaName())) {
        objects++;
        bytes += event.getLong("allocationSize");
      }
    }
    Report.put("objects", objects);
    Report.put("bytes", bytes);
  }
}
