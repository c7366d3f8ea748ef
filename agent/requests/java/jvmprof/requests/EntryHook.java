package jvmprof.requests;

/** A hook that only needs to know that its method was called. */
public abstract class EntryHook extends Hook {
  protected EntryHook(int... parameters) {
    super(parameters);
  }

  protected abstract void called(Object self, Object first, Object second) throws Exception;

  @Override
  protected final Object enter(Object self, Object first, Object second, Object third)
      throws Exception {
    called(self, first, second);
    return null;
  }

  @Override
  public final boolean hasExit() {
    return false;
  }
}
