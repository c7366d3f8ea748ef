package testapps;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Computes in a comparator that libc's qsort calls. The build leaves it out: run the source. */
public final class Upcalls {
  private static final long ELEMENTS = 200;
  private static final int STEPS = 200_000;

  private static volatile long sink;

  private Upcalls() {}

  public static void main(String[] args) {
    new Thread(Upcalls::sort, "sorting").start();
  }

  private static void sort() {
    Linker linker = Linker.nativeLinker();
    ValueLayout pointer = ValueLayout.ADDRESS;
    ValueLayout size = ValueLayout.JAVA_LONG;
    MethodHandle qsort =
        linker.downcallHandle(
            linker.defaultLookup().find("qsort").orElseThrow(),
            FunctionDescriptor.ofVoid(pointer, size, size, pointer));
    FunctionDescriptor comparator = FunctionDescriptor.of(ValueLayout.JAVA_INT, pointer, pointer);
    try (Arena arena = Arena.ofConfined()) {
      MethodHandle compare =
          MethodHandles.lookup().findStatic(Upcalls.class, "compare", comparator.toMethodType());
      MemorySegment stub = linker.upcallStub(compare, comparator, arena);
      qsort.invokeExact(arena.allocate(ELEMENTS), ELEMENTS, 1L, stub);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static int compare(MemorySegment first, MemorySegment second) {
    long value = first.address() + second.address();
    for (int i = 0; i < STEPS; i++) {
      value = value * value + i;
    }
    sink = value;
    return 0;
  }
}
