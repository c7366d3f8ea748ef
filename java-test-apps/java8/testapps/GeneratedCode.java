package testapps;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;

/**
 * Computes under a lambda, a proxy and a method handle, whose classes the JVM makes and numbers.
 *
 * <p>Usage: {@code GeneratedCode [shifted]}. With "shifted" it first makes other such classes, so
 * that these get other numbers.
 */
public final class GeneratedCode {
  private static final int MILLIS = 200;

  private GeneratedCode() {}

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      AutoCloseable other = proxy(AutoCloseable.class, () -> {});
      other.close();
    }
    MethodHandle handle =
        MethodHandles.lookup()
            .findStatic(Workloads.class, "strings", MethodType.methodType(void.class));
    Runnable proxy = proxy(Runnable.class, () -> invoke(handle));
    Tasks.repeatForCpuMillis(MILLIS, proxy::run);
  }

  private static <T> T proxy(Class<T> type, Tasks.Task body) {
    return type.cast(
        Proxy.newProxyInstance(
            GeneratedCode.class.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) -> {
              body.run();
              return null;
            }));
  }

  private static void invoke(MethodHandle handle) {
    try {
      handle.invokeExact();
    } catch (Throwable failure) {
      throw new IllegalStateException(failure);
    }
  }
}
