package jvmprof.requests;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * A public method, or a field, of objects whose classes the agent cannot link against. It is found
 * by name, once for each class, and does not keep the class from being unloaded.
 */
public final class Member {
  private static final Object ABSENT = new Object();
  private static final Object[] NO_ARGUMENTS = {};

  private final String name;
  private final boolean isField;
  private final int parameterCount;
  private final ClassValue<Object> found =
      new ClassValue<Object>() {
        @Override
        protected Object computeValue(Class<?> type) {
          AccessibleObject member = isField ? findField(type) : findMethod(type);
          if (member == null) {
            return ABSENT;
          }
          Natives.makeAccessible(member);
          return member;
        }
      };

  /** How the name of the one parameter's type ends, or null. */
  private final String parameterEnding;

  private volatile FirstFound<Method> firstFound;

  private Member(String name, boolean isField, String parameterEnding) {
    this.name = name;
    this.isField = isField;
    this.parameterEnding = parameterEnding;
    this.parameterCount = parameterEnding != null ? 1 : 0;
  }

  public static Member field(String name) {
    return new Member(name, true, null);
  }

  public static Member method(String name) {
    return new Member(name, false, null);
  }

  /** A method with one parameter, whose type's name ends with `parameterEnding`. */
  public static Member method(String name, String parameterEnding) {
    return new Member(name, false, parameterEnding);
  }

  public boolean isIn(Object object) {
    return found.get(object.getClass()) != ABSENT;
  }

  /** The field's value, or what the method without parameters returns. */
  public Object of(Object object) throws ReflectiveOperationException {
    return isField ? ((Field) require(object)).get(object) : call(object, NO_ARGUMENTS);
  }

  public Object call(Object object, Object[] arguments) throws ReflectiveOperationException {
    FirstFound<Method> first = firstFound;
    Method method = first != null ? first.guessFor(object.getClass()) : null;
    if (method == null || !method.getDeclaringClass().isInstance(object)) {
      method = (Method) require(object);
    }
    if (first == null) {
      firstFound = new FirstFound<>(object.getClass(), method);
    }
    return method.invoke(object, arguments);
  }

  public Class<?> parameterType(Object object) throws NoSuchMethodException {
    return ((Method) require(object)).getParameterTypes()[0];
  }

  private Object require(Object object) throws NoSuchMethodException {
    Object member = found.get(object.getClass());
    if (member == ABSENT) {
      throw new NoSuchMethodException(object.getClass().getName() + "." + name);
    }
    return member;
  }

  private Method findMethod(Class<?> type) {
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name)
          && method.getParameterCount() == parameterCount
          && (parameterCount == 0
              || method.getParameterTypes()[0].getName().endsWith(parameterEnding))) {
        return method;
      }
    }
    return null;
  }

  private Field findField(Class<?> type) {
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      for (Field field : each.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          return field;
        }
      }
    }
    return null;
  }
}
