package testapps;

import java.util.function.IntUnaryOperator;

/**
 * Defines many classes.
 *
 * <p>Usage: {@code ManyClasses kept COUNT} keeps them in one loader, prints "ready", and ends when
 * its input does. {@code ManyClasses dropped COUNT} lets them be unloaded, and then computes in one
 * more, ending under "lateWork".
 */
public final class ManyClasses {
  private static final int CLASSES_PER_DROPPED_LOADER = 1000;
  private static final int WARM_UP_MILLIS = 1200;
  private static final int LATE_MILLIS = 300;

  private ManyClasses() {}

  public static void main(String[] args) throws Exception {
    boolean keeps = args[0].equals("kept");
    ClassChurn.Loader loader = new ClassChurn.Loader();
    for (int number = 0; number < Integer.parseInt(args[1]); number++) {
      if (!keeps && number % CLASSES_PER_DROPPED_LOADER == 0) {
        loader = new ClassChurn.Loader();
      }
      loader.instantiate(number);
    }
    if (keeps) {
      System.out.println("ready");
      System.in.read();
      loader.instantiate(Integer.parseInt(args[1]));
      return;
    }
    System.gc();
    IntUnaryOperator code = new ClassChurn.Loader().instantiate(1);
    Tasks.repeatForCpuMillis(WARM_UP_MILLIS, () -> ClassChurn.runHot(code));
    lateWork(code);
  }

  private static void lateWork(IntUnaryOperator code) throws Exception {
    Tasks.repeatForCpuMillis(LATE_MILLIS, () -> ClassChurn.runHot(code));
  }
}
