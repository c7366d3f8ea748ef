package testapps;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * A thread called "waiter" needs a class while the main thread is linking it, which is the first
 * step of initializing it. The class loader keeps the verifier waiting.
 */
public final class SlowLinking extends ClassLoader {
  private static final int HOLD_MILLIS = 200;
  private static final String SUBJECT = "testapps.SlowLinking$Subject";

  private Thread waiter;

  static class Base {}

  static final class Derived extends Base {}

  static final class Subject {
    /** To verify this, the JVM loads Base. */
    static Base convert(Derived derived) {
      return derived;
    }
  }

  private SlowLinking() {}

  public static void main(String[] args) throws Exception {
    SlowLinking loader = new SlowLinking();
    loader.defineSubject();
    Class.forName(SUBJECT, true, loader);
    loader.waiter.join();
  }

  private void defineSubject() throws IOException {
    try (InputStream file = SlowLinking.class.getResourceAsStream("SlowLinking$Subject.class")) {
      byte[] bytecode = new byte[file.available()];
      new DataInputStream(file).readFully(bytecode);
      defineClass(SUBJECT, bytecode, 0, bytecode.length);
    }
  }

  @Override
  public Class<?> loadClass(String name) throws ClassNotFoundException {
    if (name.endsWith("$Base")) {
      waiter = Tasks.start("waiter", () -> Class.forName(SUBJECT, true, this));
      try {
        while (waiter.getState() != Thread.State.BLOCKED) {
          Thread.sleep(1);
        }
        Thread.sleep(HOLD_MILLIS);
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
    return super.loadClass(name);
  }
}
