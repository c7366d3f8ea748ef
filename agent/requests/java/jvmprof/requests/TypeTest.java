package jvmprof.requests;

/** An instanceof for a type that is known only by the end of its name, and so may be shaded. */
public final class TypeTest extends ClassValue<Boolean> {
  private final String ending;

  public TypeTest(String ending) {
    this.ending = ending;
  }

  public boolean matches(Object object) {
    return object != null && get(object.getClass());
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
