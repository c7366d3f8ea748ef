package testapps;

/** Computes on threads whose names can break an output format. */
public final class AwkwardNames {
  private static final String[] NAMES = {
    "say \"hi\", it's \\", "a;b\nc", "</script><b>", "nul\0nul", "smile 😀", "\033[2J=1+1"
  };
  private static final int MILLIS_EACH = 40;

  private AwkwardNames() {}

  public static void main(String[] args) throws InterruptedException {
    for (String name : NAMES) {
      Tasks.start(name, () -> Tasks.repeatForCpuMillis(MILLIS_EACH, Workloads::strings)).join();
    }
  }
}
