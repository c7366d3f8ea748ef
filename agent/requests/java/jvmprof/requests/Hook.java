package jvmprof.requests;

/** What happens around one kind of changed method. Whatever it throws is caught and reported. */
public abstract class Hook {
  public static final int MAX_PARAMETERS = 3;

  /** The indexes of the method's parameters that {@link #enter} gets. The rest are null. */
  public final int[] parameters;

  protected Hook(int... parameters) {
    this.parameters = parameters;
  }

  /** Returns the token for {@link #exit}, or null if this call needs no exit. */
  protected abstract Object enter(Object self, Object first, Object second, Object third)
      throws Exception;

  /** Unless overridden, the token is a {@link Visit}, which ends here. */
  protected void exit(Object token, boolean hasThrown) throws Exception {
    ((Visit) token).end(hasThrown);
  }

  /** A hook that never returns a token says false, and its method gets no exception handler. */
  public boolean hasExit() {
    return true;
  }

  /** Warns in the recording. A message that is not ours is left out: it may quote the request. */
  public static void reportFailure(Class<?> hook, Throwable failure) {
    boolean isOurs = failure instanceof NoSuchMethodException;
    Natives.caveat(
        "some requests may be missing, as the agent's hook "
            + hook.getName()
            + " failed with "
            + (isOurs ? failure.toString() : failure.getClass().getName()));
  }
}
