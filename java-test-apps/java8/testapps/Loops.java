package testapps;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Runs the {@link Workloads}: each on a thread of its own name, and then in turns on the thread
 * "mixed", which reports the CPU time of each.
 *
 * <p>Usage: {@code Loops MILLIS_EACH [TURN_FACTOR]}. The factor makes the turns longer.
 */
public final class Loops {
  private static final int TURNS = 3;
  private static final int SHORTEST_TURN_MILLIS = 80;
  private static final int TURN_STEP_MILLIS = 20;
  private static final int STEPS_PER_READING = 20;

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
    int factor = args.length > 1 ? Integer.parseInt(args[1]) : 1;
    Meter.reportProcessCpu("start");
    Tasks.start("mixed", () -> takeTurns(workloads, factor)).join();
    Meter.reportProcessCpu("end");
  }

  private static void takeTurns(Map<String, Tasks.Task> workloads, int factor) throws Exception {
    Map<String, Long> used = new LinkedHashMap<>();
    for (int turn = 0; turn < TURNS; turn++) {
      int millis = SHORTEST_TURN_MILLIS;
      for (Map.Entry<String, Tasks.Task> each : workloads.entrySet()) {
        // Reading the clock after every step would add 1.5% that is not the workload's.
        Tasks.Task steps = () -> Tasks.repeatForCount(STEPS_PER_READING, each.getValue());
        long before = Meter.threadCpu();
        Tasks.repeatForCpuMillis(millis * factor, steps);
        used.merge(each.getKey(), Meter.threadCpu() - before, Long::sum);
        millis += TURN_STEP_MILLIS;
      }
    }
    used.forEach(Report::put);
  }
}
