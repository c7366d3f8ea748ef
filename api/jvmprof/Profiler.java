package jvmprof;

/**
 * Tells jvmprof what a thread is working on. Without a recording these methods do nothing. No
 * method throws, and null stands for the text "null".
 *
 * <pre>
 * try (Profiler.Scope job = Profiler.request("nightly report");
 *     Profiler.Scope tenant = Profiler.label("tenant", name)) {
 *   ...
 * }
 * </pre>
 */
public final class Profiler {
  private Profiler() {}

  /** Begins a request on this thread, which lasts until the scope is closed. */
  public static Scope request(String name) {
    Scope scope = new Scope();
    scope.beginRequest(name);
    return scope;
  }

  /** Puts a label on this thread's samples until the scope is closed. */
  public static Scope label(String key, String value) {
    Scope scope = new Scope();
    scope.beginLabel(key, value);
    return scope;
  }

  /** Renames the request that this thread is working for, if there is one. */
  public static void nameRequest(String name) {
    Scope.nameRequest(name);
  }

  /** Counts the request that this thread is working for, if there is one, as an error. */
  public static void failRequest() {
    Scope.failRequest();
  }

  /**
   * A block of code. The agent gives the empty methods here their effect, and knows their names.
   */
  public static final class Scope implements AutoCloseable {
    private Scope() {}

    void beginRequest(String name) {}

    void beginLabel(String key, String value) {}

    static void nameRequest(String name) {}

    static void failRequest() {}

    /** Ends the block, and any inside it. Call it on the thread that began the block. */
    @Override
    public void close() {}
  }
}
