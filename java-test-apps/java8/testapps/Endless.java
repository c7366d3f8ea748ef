package testapps;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import javax.tools.ToolProvider;

/**
 * Repeats one unit of work until it is ended, for {@code bench/run whole}. It keeps the number of
 * finished units in the file that the property "progress" names, as 8 big-endian bytes.
 *
 * <p>Usage: {@code Endless alloc}, {@code Endless javac SOURCE...}, or {@code Endless virtual
 * THREADS}, which needs Java 21.
 */
public final class Endless {
  private static final int FRAMES = 60;
  private static final int ENTRIES_PER_MAP = 1000;
  private static final int YIELDS_PER_UNIT = 1000;
  private static final int YIELDS_PER_THREAD = 100;

  private static final AtomicLong YIELDS = new AtomicLong();
  private static ByteBuffer progress;
  private static volatile Object escaped;

  private Endless() {}

  public static void main(String[] args) throws Exception {
    try (RandomAccessFile file = new RandomAccessFile(System.getProperty("progress"), "rw")) {
      progress = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES);
    }
    if (args[0].equals("alloc")) {
      repeat(() -> descend(FRAMES));
    } else if (args[0].equals("javac")) {
      List<String> sources = Arrays.asList(args).subList(1, args.length);
      repeat(() -> compile(sources));
    } else {
      startVirtualThreads(Integer.parseInt(args[1]));
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  private static void repeat(Tasks.Task unit) throws Exception {
    while (true) {
      unit.run();
      countUnit();
    }
  }

  private static synchronized void countUnit() {
    progress.putLong(0, progress.getLong(0) + 1);
  }

  private static void descend(int frames) {
    if (frames > 1) {
      descend(frames - 1);
    } else {
      fillMap();
    }
  }

  /** Makes small objects that die young: strings, arrays, boxes and the entries of a map. */
  private static void fillMap() {
    Map<String, List<Integer>> map = new HashMap<>();
    for (int i = 0; i < ENTRIES_PER_MAP; i++) {
      List<Integer> values = new ArrayList<>();
      values.add(i);
      map.put("key-" + i, values);
    }
    escaped = map;
  }

  private static void compile(List<String> sources) throws IOException {
    List<String> words = new ArrayList<>(Arrays.asList("-d", ".", "-nowarn", "-proc:none"));
    words.addAll(sources);
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, words.toArray(new String[0]))
        != 0) {
      throw new IOException("javac failed");
    }
  }

  private static void startVirtualThreads(int count) throws ReflectiveOperationException {
    // By reflection, so that any JDK can compile this.
    Executor executor =
        (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    for (int i = 0; i < count; i++) {
      executor.execute(() -> yieldAndHandOver(executor));
    }
  }

  /** A thread that never ended would stay in whichever compiled code it had entered first. */
  private static void yieldAndHandOver(Executor executor) {
    for (int i = 0; i < YIELDS_PER_THREAD; i++) {
      Thread.yield();
      if (YIELDS.incrementAndGet() % YIELDS_PER_UNIT == 0) {
        countUnit();
      }
    }
    executor.execute(() -> yieldAndHandOver(executor));
  }
}
