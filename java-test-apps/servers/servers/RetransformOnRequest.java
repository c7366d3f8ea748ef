package servers;

import java.io.File;
import java.lang.instrument.Instrumentation;

/** A -javaagent that retransforms the class in its options, once a file "retransform" exists. */
public final class RetransformOnRequest {
  private static final int PAUSE_MILLIS = 10;

  private RetransformOnRequest() {}

  public static void premain(String className, Instrumentation instrumentation) {
    Thread thread = new Thread(() -> retransform(className, instrumentation), "other agent");
    thread.setDaemon(true);
    thread.start();
  }

  private static void retransform(String className, Instrumentation instrumentation) {
    try {
      while (!new File("retransform").exists()) {
        Thread.sleep(PAUSE_MILLIS);
      }
      instrumentation.retransformClasses(Class.forName(className));
      System.err.println("retransformed");
    } catch (Exception failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
