package testapps;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Runs the {@link Workloads}: each on a thread of its own name, and then in turns on the thread
 * "mixed", which reports the CPU time of each.
 *
 * <p>Usage: {@code Loops MILLIS_EACH}.
 */
public final class Loops {
  private static final int TURNS = 3;
  private static final int SHORTEST_TURN_MILLIS = 80;
  private static final int TURN_STEP_MILLIS = 20;

  private Loops() {}

  public static void main(String[] args) throws InterruptedException {
    long millis = Long.parseLong(args[0]);
    Map<String, Tasks.Task> workloads = new LinkedHashMap<>();
    workloads.put("strings", Workloads::strings);
    workloads.put("copies", Workloads::copies);
    workloads.put("megamorphic", Workloads::megamorphic);
    workloads.put("exceptions", Workloads::exceptions);

    for (Map.Entry<String, Tasks.Task> each : workloads.entrySet()) {
      Tasks.start(each.getKey(), () -> Tasks.repeatForCpuMillis(millis, each.getValue())).join();
    }
    Tasks.start("mixed", () -> takeTurns(workloads)).join();
  }

  private static void takeTurns(Map<String, Tasks.Task> workloads) throws Exception {
    Map<String, Long> used = new LinkedHashMap<>();
    for (int turn = 0; turn < TURNS; turn++) {
      int millis = SHORTEST_TURN_MILLIS;
      for (Map.Entry<String, Tasks.Task> each : workloads.entrySet()) {
        long before = Meter.threadCpu();
        Tasks.repeatForCpuMillis(millis, each.getValue());
        used.merge(each.getKey(), Meter.threadCpu() - before, Long::sum);
        millis += TURN_STEP_MILLIS;
      }
    }
    used.forEach(Report::put);
  }
}
