package testapps;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Defines, redefines and throws away classes.
 *
 * <p>Usage: {@code ClassChurn COUNT} defines that many, keeps them, and computes in the last.
 */
public final class ClassChurn {
  private static final String NAME = "Throwaway00000";
  private static final int CLASSES_PER_LOADER = 100;
  private static final int HOT_ROUNDS = 3_000_000;
  private static final int HOT_MILLIS = 300;
  private static final byte[] BYTECODE = readBytecode();

  private static volatile int sink;

  static final class Loader extends ClassLoader {
    IntUnaryOperator instantiate(int number) throws ReflectiveOperationException {
      String name = "Throwaway" + Integer.toString(100_000 + number).substring(1);
      String text = new String(BYTECODE, StandardCharsets.ISO_8859_1).replace(NAME, name);
      byte[] bytecode = text.getBytes(StandardCharsets.ISO_8859_1);
      Class<?> type = defineClass("testapps." + name, bytecode, 0, bytecode.length);
      return (IntUnaryOperator) type.getConstructor().newInstance();
    }
  }

  private ClassChurn() {}

  public static void main(String[] args) throws Exception {
    List<IntUnaryOperator> kept = new ArrayList<>();
    Loader loader = null;
    for (int number = 0; number < Integer.parseInt(args[0]); number++) {
      loader = number % CLASSES_PER_LOADER == 0 ? new Loader() : loader;
      kept.add(loader.instantiate(number));
    }
    Tasks.repeatForCpuMillis(HOT_MILLIS, () -> runHot(kept.get(kept.size() - 1)));
  }

  /** Runs hot code in a class that can be unloaded as soon as this returns. */
  static void runThrowaway() throws ReflectiveOperationException {
    runHot(new Loader().instantiate(1));
  }

  /** Runs hot code in the class that {@link #redefine} replaces. */
  static void runRedefined() {
    runHot(new Throwaway00000());
  }

  static void redefine() throws InterruptedException {
    int error = NativeWork.redefine(Throwaway00000.class, BYTECODE);
    if (error != 0) {
      throw new IllegalStateException("JVMTI error " + error);
    }
    Thread.sleep(20);
  }

  static void runHot(IntUnaryOperator code) {
    sink += code.applyAsInt(HOT_ROUNDS);
  }

  private static byte[] readBytecode() {
    try (InputStream file = ClassChurn.class.getResourceAsStream(NAME + ".class")) {
      byte[] bytecode = new byte[file.available()];
      new DataInputStream(file).readFully(bytecode);
      return bytecode;
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }
}
