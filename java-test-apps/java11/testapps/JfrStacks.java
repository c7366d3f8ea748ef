package testapps;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/**
 * Prints a line for each sample that the JDK's reader finds: its type, its amount and its stack
 * from the root, with tabs between them.
 *
 * <p>Usage: {@code JfrStacks FILE}.
 */
public final class JfrStacks {
  private JfrStacks() {}

  public static void main(String[] args) throws IOException {
    StringBuilder lines = new StringBuilder();
    for (RecordedEvent event : RecordingFile.readAllEvents(Path.of(args[0]))) {
      long amount = amountOf(event);
      if (amount > 0) {
        lines.append(event.getEventType().getName()).append('\t').append(amount).append('\t');
        lines.append(stackOf(event.getStackTrace())).append('\n');
      }
    }
    System.out.print(lines);
  }

  private static long amountOf(RecordedEvent event) {
    switch (event.getEventType().getName()) {
      case "jdk.ExecutionSample":
        return 1;
      case "profiler.WallClockSample":
        return event.getInt("samples");
      case "jdk.CPUTimeSample":
        return event.getDuration("samplingPeriod").toNanos();
      case "jdk.ObjectAllocationInNewTLAB":
        return event.getLong("tlabSize");
      case "jdk.ObjectAllocationOutsideTLAB":
        return event.getLong("allocationSize");
      default:
        return 0;
    }
  }

  private static String stackOf(RecordedStackTrace trace) {
    Deque<String> names = new ArrayDeque<>();
    if (trace != null) {
      for (RecordedFrame frame : trace.getFrames()) {
        String type = frame.getMethod().getType().getName();
        names.push((type.isEmpty() ? "" : type + ".") + frame.getMethod().getName());
      }
      if (trace.isTruncated()) {
        names.push("[truncated]");
      }
    }
    return names.isEmpty() ? "[no stack]" : String.join(";", names);
  }
}
