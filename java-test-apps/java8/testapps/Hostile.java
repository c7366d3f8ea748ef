package testapps;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Repeats steps that are hard on a profiler, each on a thread of its own name, and reports each
 * thread's CPU time and allocated bytes.
 *
 * <p>Usage: {@code Hostile SECONDS STEP...}. The step "exit" calls System.exit(7) at a random
 * moment.
 */
public final class Hostile {
  private static final int EXIT_CODE = 7;
  private static final int LATEST_EXIT_MILLIS = 300;
  private static final int NATIVE_ROUNDS = 100_000;

  private Hostile() {}

  public static void main(String[] args) throws InterruptedException {
    Map<String, Tasks.Task> steps = steps();
    List<Thread> threads = new ArrayList<>();
    for (String name : Arrays.asList(args).subList(1, args.length)) {
      threads.add(Tasks.start(name, () -> repeat(name, steps.get(name), args[0])));
    }
    Tasks.join(threads);
  }

  private static Map<String, Tasks.Task> steps() {
    String plugin = System.getProperty("java.library.path") + "/libplugin.so";
    Map<String, Tasks.Task> steps = new HashMap<>();
    steps.put("malloc", NativeWork::churnMalloc);
    steps.put("blocks", NativeBlocks::churn);
    steps.put("fork", NativeBlocks::allocateInChild);
    steps.put("dlopen", () -> NativeWork.runPlugin(plugin, NATIVE_ROUNDS));
    steps.put("hidden-stack", () -> NativeWork.computeOnHiddenStack(10 * NATIVE_ROUNDS));
    steps.put("callback", NativeWork::callBack);
    steps.put("deep", Hazards::deepStack);
    steps.put("distinct", Hazards::distinctStacks);
    steps.put("faults", Hazards::faults);
    steps.put("retarget", Hazards::retarget);
    steps.put("deoptimized", Hazards::callThroughSite);
    steps.put("threads", Hazards::shortThread);
    steps.put("contend", Contention::contend);
    steps.put("collect", Hazards::collect);
    steps.put("throwaway", ClassChurn::runThrowaway);
    steps.put("redefine", ClassChurn::redefine);
    steps.put("redefined", ClassChurn::runRedefined);
    steps.put("exceptions", Workloads::exceptions);
    steps.put("copies", Workloads::copies);
    steps.put("virtual", VirtualThreads::runAll);
    steps.put("overflow", Jobs::overflow);
    steps.put("names", ApiCalls::names);
    steps.put("exchanges", Exchanges::exchangeAll);
    steps.put("virtual-requests", ApiCalls::virtual);
    steps.put("exit", Hostile::exit);
    return steps;
  }

  private static void repeat(String name, Tasks.Task step, String seconds) throws Exception {
    long end = Tasks.deadline(seconds);
    do {
      step.run();
    } while (System.nanoTime() < end);
    Report.put("cpu." + name, Meter.threadCpu());
    Report.put("allocated." + name, Meter.threadAllocated());
  }

  private static void exit() throws InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextInt(LATEST_EXIT_MILLIS));
    System.exit(EXIT_CODE);
  }
}
