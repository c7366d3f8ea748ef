package java.lang;

/** A token of {@link JvmprofHooks} that can be marked without a call, as on a full stack. */
public abstract class JvmprofToken {
  /** Set if its method has returned and the exit hook has failed. */
  public boolean isAbandoned;

  protected JvmprofToken() {}
}
