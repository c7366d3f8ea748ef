package testapps;

/**
 * Computes where a signal handler has little room, and reports the CPU time that it took.
 *
 * <p>Usage: {@code TightStacks thread STACK_BYTES FREE_BYTES}, on a native thread named "tight";
 * {@code TightStacks block|unblock}, on one named "blocking"; or {@code TightStacks
 * coroutine|alternate|runtime|sigaction}.
 */
public final class TightStacks {
  private static final int MILLIS = 600;
  private static final int ROUNDS_PER_MILLI = 300_000;

  static {
    System.loadLibrary("tightstacks");
  }

  private TightStacks() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("thread")) {
      Report.put("cpu", onThread(Integer.parseInt(args[1]), Integer.parseInt(args[2]), MILLIS));
    } else if (args[0].equals("coroutine")) {
      Report.put("cpu", onCoroutine(MILLIS));
    } else if (args[0].endsWith("block")) {
      Report.put("cpu", withSignalsBlocked(args[0].equals("unblock"), MILLIS));
    } else if (args[0].equals("sigaction")) {
      Report.put("cpu", askForHandlers(MILLIS));
    } else {
      if (args[0].equals("runtime")) {
        claimFaults();
      } else {
        useSmallAlternateStack();
      }
      long start = Meter.threadCpu();
      computeSoThatWalksFault();
      Report.put("cpu", Meter.threadCpu() - start);
    }
  }

  private static void computeSoThatWalksFault() throws Exception {
    Tasks.repeatForCpuMillis(MILLIS, () -> NativeWork.computeOnHiddenStack(ROUNDS_PER_MILLI));
  }

  /** Computes on a new native thread, with only that much of its stack left. */
  private static native long onThread(int stackBytes, int freeBytes, int millis);

  /** Computes on a new native thread that blocks all signals, and once more if it unblocks them. */
  private static native long withSignalsBlocked(boolean unblocks, int millis);

  /** Calls sigaction over and over, with an alternate signal stack. */
  private static native long askForHandlers(int millis);

  /** Computes on a stack that has room for the kernel's part of a signal, and little more. */
  private static native long onCoroutine(int millis);

  /** Gives this thread an alternate signal stack of that same size. */
  private static native void useSmallAlternateStack();

  /** As Go does, installs a SIGSEGV handler that takes some faults for its own, and dies. */
  private static native void claimFaults();
}
