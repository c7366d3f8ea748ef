package jvmprof.requests;

/** An instanceof for a type that is known only by the end of its name, and so may be shaded. */
public final class TypeTest extends ClassValue<Boolean> {
  private final String ending;

  private volatile FirstFound<Class<?>> firstMatch;

  public TypeTest(String ending) {
    this.ending = ending;
  }

  public boolean matches(Object object) {
    if (object == null) {
      return false;
    }
    Class<?> type = object.getClass();
    FirstFound<Class<?>> first = firstMatch;
    if (first != null && first.guessFor(type) == type) {
      return true;
    }
    boolean isMatch = get(type);
    if (isMatch && first == null) {
      firstMatch = new FirstFound<>(type, type);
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
