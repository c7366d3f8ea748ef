package testapps;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Allocates native memory in each way that a sampler must follow, and never touches most of it.
 *
 * <p>Usage: {@code NativeBlocks}, which prints "ready", and then obeys the lines of its input and
 * prints "did" with the number of each:
 *
 * <ul>
 *   <li>{@code keep ROUNDS} reports the bytes that each method has kept;
 *   <li>{@code many COUNT} keeps that many blocks;
 *   <li>{@code pairs BYTES COUNT} reports the CPU time of so many calls of malloc and free;
 *   <li>{@code check} reports whether the library's pointer to free is the usual one.
 * </ul>
 */
public final class NativeBlocks {
  private static final int BLOCKS_PER_CHURN = 2000;
  private static final int LARGE_BYTES = 1 << 20;
  private static final int MANY_BYTES = 2048;
  private static final int MANY_PER_MILLI = 100;
  private static final Map<String, Long> KEPT = new TreeMap<>();

  static {
    System.loadLibrary("nativeblocks");
  }

  private NativeBlocks() {}

  public static void main(String[] args) throws Exception {
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.out.println("ready");
    int number = 0;
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      obey(line.split(" "));
      KEPT.forEach(Report::put);
      System.out.println("did " + ++number);
    }
  }

  private static void obey(String[] words) throws InterruptedException {
    if (words[0].equals("keep")) {
      for (int round = Integer.parseInt(words[1]); round > 0; round--) {
        keepEachWay(round);
      }
    } else if (words[0].equals("many")) {
      for (int left = Integer.parseInt(words[1]); left > 0; left -= MANY_PER_MILLI) {
        note("many", many());
        Thread.sleep(1);
      }
    } else if (words[0].equals("pairs")) {
      long before = Meter.threadCpu();
      allocateAndFree(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
      Report.put("pairs", Meter.threadCpu() - before);
    } else {
      Report.put("usual_free", hasUsualFree() ? 1 : 0);
    }
  }

  /** The sizes differ widely, and their order is always the same, as tempts a biased sampler. */
  private static void keepEachWay(int round) {
    note("tiny", tiny());
    note("large", large());
    note("medium", medium());
    freed();
    note("regrown", regrown());
    note("fromLibc", fromLibc());
    note("byNew", byNew());
    if (round % 2 == 0) {
      note("partOfMapping", partOfMapping());
    } else {
      note("remapped", remapped());
    }
    note("tinyStack", keepOnTinyStack(LARGE_BYTES));
  }

  private static void note(String method, long bytes) {
    KEPT.merge(method, bytes, Long::sum);
  }

  private static long tiny() {
    return keep(32, 1024);
  }

  private static long medium() {
    return keep(8192, 4);
  }

  private static long large() {
    return keep(LARGE_BYTES, 1);
  }

  private static long many() {
    return keep(MANY_BYTES, MANY_PER_MILLI);
  }

  private static void freed() {
    allocateAndFree(4096, 8);
  }

  private static long regrown() {
    return keepRegrown(65536);
  }

  private static long fromLibc() {
    return keepFromLibc();
  }

  private static long byNew() {
    return keepNew(32768);
  }

  private static long partOfMapping() {
    return keepPartOfMapping();
  }

  private static long remapped() {
    return keepRemapped();
  }

  /** A step of Hostile. */
  static void churn() {
    for (int i = 0; i < BLOCKS_PER_CHURN; i++) {
      passOn(ThreadLocalRandom.current().nextInt(1, 20_000));
    }
  }

  /** A step of Hostile. */
  static void allocateInChild() {
    if (!forkAndAllocate(LARGE_BYTES)) {
      throw new IllegalStateException("the forked child failed");
    }
  }

  private static native long keep(int bytes, int count);

  private static native long keepRegrown(int bytes);

  private static native long keepFromLibc();

  private static native long keepNew(int bytes);

  private static native long keepPartOfMapping();

  private static native long keepRemapped();

  private static native long keepOnTinyStack(int bytes);

  private static native void passOn(int bytes);

  private static native void allocateAndFree(int bytes, int count);

  private static native boolean forkAndAllocate(int bytes);

  private static native boolean hasUsualFree();
}
