package testapps;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;

/**
 * Prints sums of what the JDK's reader finds, each as a line of the file, a key and a number with
 * tabs between them. An event type's name is the key of its count.
 *
 * <p>Usage: {@code JfrTotals FILE...}.
 */
public final class JfrTotals {
  private JfrTotals() {}

  public static void main(String[] args) {
    for (String file : args) {
      Map<String, Long> sums = new TreeMap<>();
      try (RecordingFile recording = new RecordingFile(Path.of(file))) {
        while (recording.hasMoreEvents()) {
          add(recording.readEvent(), sums);
        }
      } catch (IOException | RuntimeException | InternalError e) {
        sums = Map.of("unreadable", 1L);
      }
      sums.forEach((key, sum) -> System.out.println(file + "\t" + key + "\t" + sum));
    }
  }

  private static void add(RecordedEvent event, Map<String, Long> sums) {
    String type = event.getEventType().getName();
    long ns = event.getDuration().toNanos();
    sums.merge(type, 1L, Long::sum);
    sums.merge(type + " ns", ns, Long::sum);
    switch (type) {
      case "jdk.GarbageCollection":
        sums.merge("paused ns", event.getDuration("sumOfPauses").toNanos(), Long::sum);
        break;
      case "jdk.JavaMonitorEnter":
        RecordedThread owner = event.getThread("previousOwner");
        sums.merge("holder " + (owner == null ? null : owner.getJavaName()), ns, Long::sum);
        break;
      case "jdk.FileRead":
      case "jdk.FileWrite":
        sums.merge("path " + event.getString("path"), ns, Long::sum);
        break;
      case "jdk.CompilerStatistics":
        addRange(event, "compileCount", sums);
        break;
      case "jdk.ExceptionStatistics":
        addRange(event, "throwables", sums);
        break;
      default:
        break;
    }
  }

  private static void addRange(RecordedEvent event, String field, Map<String, Long> sums) {
    sums.merge("first " + field, event.getLong(field), Math::min);
    sums.merge("last " + field, event.getLong(field), Math::max);
  }
}
