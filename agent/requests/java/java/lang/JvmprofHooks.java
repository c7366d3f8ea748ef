package java.lang;

/**
 * What changed methods call. It lives in java.lang because every class loader and every module can
 * see that package. The rest of the agent's Java code is in a private loader.
 */
public abstract class JvmprofHooks {
  /** The latest token for which the stack had no room to call {@link #exit}, or null. */
  public static Object missedExit;

  /** Null between recordings. */
  private static volatile JvmprofHooks active;

  /** Calls that began in a recording still end after it. */
  private static volatile JvmprofHooks installed;

  protected JvmprofHooks() {}

  /** Called first in a changed method. Returns the token for {@link #exit}, or null. */
  public static Object enter(int hook, Object self, Object first, Object second, Object third) {
    JvmprofHooks hooks = active;
    if (hooks == null) {
      return null;
    }
    try {
      return hooks.onEnter(hook, self, first, second, third);
    } catch (Throwable failure) {
      try {
        hooks.onFailure(hook, failure);
      } catch (Throwable outOfStackOrMemory) {
        // The application must not see it, and there is no room to tell anyone else.
      }
      return null;
    }
  }

  /** Called last in a changed method, with the exception that leaves it, or null. */
  public static void exit(Throwable thrown, int hook, Object token) {
    if (token == null) {
      return;
    }
    try {
      installed.onExit(hook, token, thrown != null);
    } catch (Throwable failure) {
      if (token instanceof JvmprofToken) {
        ((JvmprofToken) token).isAbandoned = true;
      }
      try {
        installed.onFailure(hook, failure);
      } catch (Throwable outOfStackOrMemory) {
        // As in enter.
      }
    }
  }

  protected final void setActive(boolean isActive) {
    installed = this;
    active = isActive ? this : null;
  }

  protected abstract Object onEnter(
      int hook, Object self, Object first, Object second, Object third) throws Exception;

  protected abstract void onExit(int hook, Object token, boolean hasThrown) throws Exception;

  protected abstract void onFailure(int hook, Throwable failure);
}
