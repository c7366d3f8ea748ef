package testapps;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/** A -javaagent that makes {@link Jobs} say "replaced" for "original", again and again. */
public final class OtherAgent implements ClassFileTransformer {
  private static final int PAUSE_MILLIS = 50;

  public static void premain(String options, Instrumentation instrumentation) {
    instrumentation.addTransformer(new OtherAgent(), true);
    Thread thread = new Thread(() -> retransformForEver(instrumentation), "other agent");
    thread.setDaemon(true);
    thread.start();
  }

  private static void retransformForEver(Instrumentation instrumentation) {
    try {
      for (int round = 1; ; round++) {
        Thread.sleep(PAUSE_MILLIS);
        instrumentation.retransformClasses(Jobs.class);
        System.err.println("retransformed " + round);
      }
    } catch (Exception failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] file) {
    if (!"testapps/Jobs".equals(name)) {
      return null;
    }
    String text = new String(file, StandardCharsets.ISO_8859_1);
    return text.replace("original", "replaced").getBytes(StandardCharsets.ISO_8859_1);
  }
}
