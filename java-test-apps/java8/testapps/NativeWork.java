package testapps;

/**
 * Spends time in C code: directly, in Java called back from C, in malloc, and in two libraries, the
 * second of which is loaded after the first has been unloaded.
 *
 * <p>Usage: {@code NativeWork FIRST_LIBRARY SECOND_LIBRARY}, or {@code NativeWork crash}.
 */
public final class NativeWork {
  private static final int MILLIS_EACH = 300;
  private static final int ROUNDS_PER_MILLI = 300_000;
  private static final int PLUGIN_ROUNDS = 300_000_000;

  static {
    System.loadLibrary("nativework");
  }

  private NativeWork() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("crash")) {
      Tasks.repeatForCpuMillis(MILLIS_EACH, NativeWork::churnMalloc);
      crash();
    }
    Tasks.repeatForCpuMillis(MILLIS_EACH, () -> compute(ROUNDS_PER_MILLI));
    Tasks.repeatForCpuMillis(MILLIS_EACH, NativeWork::callBack);
    Tasks.repeatForCpuMillis(MILLIS_EACH, NativeWork::churnMalloc);
    useFirst(args[0]);
    useSecond(args[1]);
  }

  static native void compute(int rounds);

  static native void callBack();

  static native void churnMalloc();

  /** Loads a library, computes in it, and unloads it. */
  static native void runPlugin(String path, int rounds);

  /** Computes while the page with its caller's return address cannot be read. */
  static native void computeOnHiddenStack(int rounds);

  /** Waits in poll(2), and returns how often a signal interrupted the wait once under way. */
  static native int countPollInterruptions(int millis);

  /** Waits in poll(2) once, and returns whether a signal cut the wait short. */
  static native boolean isPollInterrupted(int millis);

  /** Replaces the code of a class through JVMTI, and returns the error code. */
  static native int redefine(Class<?> type, byte[] bytecode);

  private static native void crash();

  private static void calledBack() {
    Workloads.megamorphic();
  }

  private static void useFirst(String path) {
    runPlugin(path, PLUGIN_ROUNDS);
  }

  private static void useSecond(String path) {
    runPlugin(path, PLUGIN_ROUNDS);
  }
}
