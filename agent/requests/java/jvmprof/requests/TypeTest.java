package jvmprof.requests;

import java.lang.ref.WeakReference;

/** An instanceof for a type that is known only by the end of its name, and so may be shaded. */
public final class TypeTest extends ClassValue<Boolean> {
  private final String ending;

  /** Spares the cache misses of a ClassValue. */
  private volatile WeakReference<Class<?>> firstMatch = new WeakReference<>(null);

  public TypeTest(String ending) {
    this.ending = ending;
  }

  public boolean matches(Object object) {
    if (object == null) {
      return false;
    }
    Class<?> type = object.getClass();
    Class<?> known = firstMatch.get();
    if (type == known) {
      return true;
    }
    boolean isMatch = get(type);
    if (isMatch && known == null) {
      firstMatch = new WeakReference<>(type);
    }
    return isMatch;
  }

  @Override
  protected Boolean computeValue(Class<?> type) {
    if (type.getName().endsWith(ending)) {
      return true;
    }
    for (Class<?> each : type.getInterfaces()) {
      if (get(each)) {
        return true;
      }
    }
    return type.getSuperclass() != null && get(type.getSuperclass());
  }
}
