package testapps;

import java.util.function.IntUnaryOperator;

/**
 * Loops that spend their time where a stack is hard to walk: in stubs, prologues, epilogues and the
 * JVM's runtime. Each call takes about a millisecond. There are no lambdas, so that the bytecode
 * shows the whole call graph.
 */
final class Workloads {
  private static final IntUnaryOperator[] OPERATORS = {
    new Add(), new Shift(), new Multiply(), new Flip()
  };
  private static final byte[] BYTES = new byte[8192];
  private static final Object[] OBJECTS = new Object[512];

  private static volatile int sink;

  private Workloads() {}

  static void strings() {
    for (int i = 0; i < 500; i++) {
      StringBuilder text = new StringBuilder();
      for (int word = 0; word < 40; word++) {
        text.append("word ").append(word * i).append(',');
      }
      sink += text.toString().indexOf("77,");
    }
  }

  static void copies() {
    for (int i = 0; i < 5000; i++) {
      copyBytes(i % 4000);
      copyObjects(i % 250);
    }
  }

  static void megamorphic() {
    int value = sink;
    for (int i = 0; i < 200_000; i++) {
      value = OPERATORS[i & 3].applyAsInt(value) + OPERATORS[(i >> 2) & 3].hashCode();
    }
    sink = value;
  }

  static void exceptions() {
    for (int i = 0; i < 300; i++) {
      try {
        descend(i % 8);
      } catch (IllegalStateException expected) {
        sink++;
      }
    }
  }

  private static void copyBytes(int length) {
    System.arraycopy(BYTES, 0, BYTES, BYTES.length / 2, length);
  }

  private static void copyObjects(int length) {
    System.arraycopy(OBJECTS, 0, OBJECTS, OBJECTS.length / 2, length);
  }

  private static void descend(int depth) {
    if (depth == 0) {
      throw new IllegalStateException();
    }
    descend(depth - 1);
    sink++;
  }

  private static final class Add implements IntUnaryOperator {
    @Override
    public int applyAsInt(int value) {
      return value + 7;
    }
  }

  private static final class Shift implements IntUnaryOperator {
    @Override
    public int applyAsInt(int value) {
      return value >>> 1;
    }
  }

  private static final class Multiply implements IntUnaryOperator {
    @Override
    public int applyAsInt(int value) {
      return value * 31;
    }
  }

  private static final class Flip implements IntUnaryOperator {
    @Override
    public int applyAsInt(int value) {
      return ~value;
    }
  }
}
