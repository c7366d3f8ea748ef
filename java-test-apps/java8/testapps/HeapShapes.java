package testapps;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/**
 * Plants structures for a heap dump, reports the size of each, and prints "ready". A size is what
 * the JVM counted as allocated while the structure was built, which makes no garbage.
 *
 * <p>Usage: {@code HeapShapes LIST_NODES}. Each line of input grows the cache and is answered with
 * "grown". The line "overflow" fills the heap instead.
 */
public final class HeapShapes {
  private static final int CACHE_ENTRIES = 20_000;
  private static final int CACHE_CAPACITY = 1 << 17;
  private static final int VALUE_BYTES = 500;
  private static final int STRING_COPIES = 5000;
  private static final int ARRAY_COPIES = 300;
  private static final int UNFINALIZED = 500;
  private static final int VIRTUAL_THREADS = 20;
  private static final String WORKER_NAME = "worker-\u0436"; // Cyrillic, so not a Latin-1 string
  private static final ThreadLocal<Object> BUFFER = new ThreadLocal<>();

  private static Map<Long, byte[]> cache;
  private static Object[] left;
  private static Object[] right;
  private static Object ring;
  private static Object list;
  private static Object plugin;
  private static Object[] references;
  private static Object[] copies;
  private static List<long[]> overflow;
  private static long nextKey = 1000;

  private HeapShapes() {}

  public static void main(String[] args) throws Exception {
    plantFinalizerBacklog();
    plantVirtualThreads();
    plantStatics(Integer.parseInt(args[0]));
    plantCopies();
    plantPlugin();
    CountDownLatch planted = new CountDownLatch(2);
    startDaemon(WORKER_NAME, () -> holdInThreadLocal(planted));
    startDaemon("stack-holder", () -> holdInLocal(planted));
    planted.await();
    System.out.println("ready");
    obey();
  }

  private static void plantFinalizerBacklog() {
    long before = Meter.threadAllocated();
    for (int i = 0; i < UNFINALIZED; i++) {
      new Unfinalizable();
    }
    Report.put("backlog", Meter.threadAllocated() - before);
    System.gc();
  }

  /** Their parked stacks are objects of varying size. */
  private static void plantVirtualThreads() throws ReflectiveOperationException {
    if (System.getProperty("java.specification.version").matches("19|20")) {
      return; // they are a preview there
    }
    for (Method method : Thread.class.getMethods()) {
      if (method.getName().equals("startVirtualThread")) {
        for (int i = 0; i < VIRTUAL_THREADS; i++) {
          int depth = i;
          method.invoke(null, (Runnable) () -> parkAt(depth));
        }
      }
    }
  }

  private static void parkAt(int depth) {
    if (depth > 0) {
      parkAt(depth - 1);
    }
    while (true) {
      LockSupport.park();
    }
  }

  private static void plantStatics(int listNodes) {
    cache = measured("cache", CACHE_ENTRIES, n -> fill(new HashMap<>(CACHE_CAPACITY), n));
    Object shared = measured("shared", 30_000, HeapShapes::blocks);
    left = measured("left", 10_000, n -> new Object[] {blocks(n), shared});
    right = measured("right", 20_000, n -> new Object[] {blocks(n), shared});
    ring = measured("ring", 100_000, HeapShapes::ring);
    list = measured("list", listNodes, HeapShapes::chain);
    references =
        new Object[] {
          new WeakReference<>(cache.values().iterator().next()),
          new WeakReference<>(left[0]),
          new PhantomReference<>(right[0], new ReferenceQueue<>()),
          new SoftReference<>(measured("soft", 40_000, HeapShapes::blocks))
        };
  }

  private static void plantCopies() {
    char[] text = "secret-token-0123456789".toCharArray();
    copies = new Object[STRING_COPIES + ARRAY_COPIES];
    long start = Meter.threadAllocated();
    for (int i = 0; i < STRING_COPIES; i++) {
      copies[i] = new String(text);
    }
    long middle = Meter.threadAllocated();
    for (int i = 0; i < ARRAY_COPIES; i++) {
      int[] numbers = new int[1000];
      Arrays.fill(numbers, 7);
      copies[STRING_COPIES + i] = numbers;
    }
    Report.put("array copies", Meter.threadAllocated() - middle);
    Report.put("string copies", middle - start);
  }

  /** Keeps one instance, and through it a class, its loader and its static field. */
  private static void plantPlugin() throws ReflectiveOperationException, IOException {
    URL classes = HeapShapes.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, null)) {
      plugin = loader.loadClass("testapps.HeapShapes$Plugin").getConstructor().newInstance();
    }
    Report.put("plugin", Plugin.STATE_BYTES);
  }

  private static void holdInThreadLocal(CountDownLatch planted) {
    BUFFER.set(measured("thread local", 25_000, HeapShapes::blocks));
    planted.countDown();
    while (BUFFER.get() != null) {
      LockSupport.park();
    }
  }

  private static void holdInLocal(CountDownLatch planted) {
    Object[] local = measured("local", 35_000, HeapShapes::blocks);
    planted.countDown();
    while (local[0] != null) {
      LockSupport.park();
    }
  }

  private static void obey() throws IOException {
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      if (line.equals("overflow")) {
        overflow = new ArrayList<>();
        while (true) {
          overflow.add(new long[100]);
        }
      }
      long before = Meter.threadAllocated();
      fill(cache, CACHE_ENTRIES / 2);
      Report.put("growth", Meter.threadAllocated() - before);
      System.out.println("grown");
    }
  }

  private static void startDaemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.start();
  }

  private static <T> T measured(String name, int count, IntFunction<T> builder) {
    builder.apply(1); // loads its classes, which allocates too
    long before = Meter.threadAllocated();
    T structure = builder.apply(count);
    Report.put(name, Meter.threadAllocated() - before);
    return structure;
  }

  private static Map<Long, byte[]> fill(Map<Long, byte[]> map, int count) {
    for (int i = 0; i < count; i++) {
      map.put(nextKey++, new byte[VALUE_BYTES]);
    }
    return map;
  }

  private static Object[] blocks(int count) {
    Object[] blocks = new Object[count];
    for (int i = 0; i < count; i++) {
      blocks[i] = new short[1 + i % 97];
    }
    return blocks;
  }

  private static Link chain(int count) {
    Link head = null;
    for (int i = 0; i < count; i++) {
      Link link = new Link();
      link.next = head;
      head = link;
    }
    return head;
  }

  private static Link ring(int count) {
    RingLink first = new RingLink();
    RingLink last = first;
    for (int i = 1; i < count; i++) {
      RingLink link = new RingLink();
      link.previous = last;
      last.next = link;
      last = link;
    }
    last.next = first;
    first.previous = last;
    return first;
  }

  /** Its byte leaves a gap, which subclasses may fill from JDK 15 on. */
  static class Link {
    Link next;
    byte mark;
  }

  static final class RingLink extends Link {
    Link previous;
    long stamp;
    short weight;
  }

  /** The first of these to be finalized holds up all others. */
  static final class Unfinalizable {
    final byte[] payload = new byte[4000];

    @Override
    protected void finalize() {
      parkAt(0);
    }
  }

  /** Loaded by a loader of its own. */
  public static final class Plugin {
    static final int STATE_BYTES = 8_000_000;
    static final byte[] STATE = new byte[STATE_BYTES];
  }
}
