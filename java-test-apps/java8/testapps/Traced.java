package testapps;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** Calls {@link Jobs} for each line of input, which is a number of times or "overflow". */
public final class Traced {
  private static final int RECURSION = 8;
  private static final int ARRAY_BYTES = 100_000;
  private static final int ARRAY_HEADER_BYTES = 16;

  /** As in OSGi, it gets only java.* from the boot loader. */
  private static final class Bundle extends URLClassLoader {
    Bundle() {
      super(new URL[] {Traced.class.getProtectionDomain().getCodeSource().getLocation()}, null);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      return name.startsWith("java.") ? super.loadClass(name, resolve) : findClass(name);
    }
  }

  private Traced() {}

  public static void main(String[] args) throws Exception {
    IntUnaryOperator isolated =
        (IntUnaryOperator) new Bundle().loadClass("testapps.Jobs").getConstructor().newInstance();
    System.out.println("ready " + callAll(isolated).length());
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    int round = 0;
    for (String line; (line = input.readLine()) != null; ) {
      if (line.equals("overflow")) {
        Jobs.overflow();
        continue;
      }
      String results = "";
      for (int i = Integer.parseInt(line); i > 0; i--) {
        results = callAll(isolated);
      }
      System.out.println(results + "\nround " + ++round);
    }
  }

  private static String callAll(IntUnaryOperator isolated) {
    Jobs.outer(ARRAY_BYTES - ARRAY_HEADER_BYTES);
    Comparable<String> named = new Jobs.Named();
    return Arrays.asList(
            Jobs.overloaded(1000, 0.5),
            new Jobs().overloaded("text"),
            Jobs.recursive(RECURSION),
            isolated.applyAsInt(1),
            named.compareTo("bridge"),
            stackOfFailure())
        .toString();
  }

  private static String stackOfFailure() {
    try {
      Jobs.failing();
      return "no failure";
    } catch (IllegalStateException failure) {
      return Arrays.toString(failure.getStackTrace());
    }
  }
}
