package testapps;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/**
 * Leaks memory outside the heap at an even pace, and touches all of it.
 *
 * <p>Usage: {@code NativeLeak KIND MEBIBYTES MILLIS [HOLD_MILLIS]}. The kinds are deflater, direct,
 * mapped, malloc, mmap, threads and classes, which report "leaked"; fragmented and crumbs, which
 * free large and small blocks that malloc cannot give back; and freed, which leaks nothing. All
 * report "allocated". With {@code -Dleak.waits=true} it prints "ready" and reads a line before it
 * starts, and prints "done" and reads another before it ends. With {@code -Dleak.claims=true} it
 * also has a SIGSEGV handler of its own, and memory that is readable only now and then.
 */
public final class NativeLeak {
  private static final int BLOCK_BYTES = 64 * 1024;
  private static final int CRUMB_BYTES = 150; // too large for a fast bin
  private static final int PAGE_BYTES = 4096;
  private static final int STACK_BYTES = 512 * 1024;
  private static final int MAPPED_BYTES = 1024 * 1024;
  private static final int CODE_BYTES = 60_000;

  /** What zconf.h gives for the default window and memory level, and zlib's own state. */
  private static final int DEFLATER_BYTES = 256 * 1024 + 6 * 1024;

  private static final List<Object> KEPT = new ArrayList<>();
  private static final byte[] NOISE = new byte[BLOCK_BYTES];
  private static final byte[] DEFLATED = new byte[2 * BLOCK_BYTES];
  private static final byte[] LARGE_CLASS = largeClass();

  static {
    System.loadLibrary("nativeleak");
    new Random(1).nextBytes(NOISE);
  }

  private static final class Loader extends ClassLoader {
    Class<?> define() {
      return defineClass("Large", LARGE_CLASS, 0, LARGE_CLASS.length);
    }
  }

  private NativeLeak() {}

  public static void main(String[] args) throws Exception {
    String kind = args[0];
    Callable<Integer> step = stepOf(kind);
    long bytes = Long.parseLong(args[1]) << 20;
    double nanos = TimeUnit.MILLISECONDS.toNanos(Long.parseLong(args[2]));
    boolean claimsFaults = Boolean.getBoolean("leak.claims");
    if (claimsFaults) {
      claimFaults();
    }
    await("ready");
    if (claimsFaults) {
      startFlickering();
    }
    long start = System.nanoTime();
    long allocated = 0;
    while (allocated < bytes) {
      allocated += step.call();
      LockSupport.parkNanos(start + (long) (nanos * allocated / bytes) - System.nanoTime());
    }
    boolean fragments = kind.equals("fragmented") || kind.equals("crumbs");
    if (fragments) {
      freeBetweenPins();
    }
    Thread.sleep(args.length > 3 ? Long.parseLong(args[3]) : 0);
    Report.put("allocated", allocated);
    Report.put("leaked", kind.equals("freed") || fragments ? 0 : allocated);
    await("done");
  }

  /** Each step returns the bytes that it allocated. */
  private static Callable<Integer> stepOf(String kind) {
    switch (kind) {
      case "deflater":
        return NativeLeak::leakDeflater;
      case "direct":
        return NativeLeak::leakDirectBuffer;
      case "mapped":
        return NativeLeak::leakMappedBuffer;
      case "malloc":
        return NativeLeak::leakMalloc;
      case "mmap":
        return NativeLeak::leakMmap;
      case "threads":
        return NativeLeak::leakThread;
      case "classes":
        return NativeLeak::leakClassLoader;
      case "fragmented":
        return () -> mallocAndPin(BLOCK_BYTES);
      case "crumbs":
        return () -> mallocAndPin(CRUMB_BYTES);
      case "freed":
        return NativeLeak::allocateAndFree;
      default:
        throw new IllegalArgumentException(kind);
    }
  }

  private static void await(String word) throws IOException {
    if (Boolean.getBoolean("leak.waits")) {
      System.out.println(word);
      int read;
      do {
        read = System.in.read();
      } while (read >= 0 && read != '\n');
    }
  }

  private static int leakDeflater() {
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    deflater.setInput(NOISE);
    deflater.deflate(DEFLATED);
    KEPT.add(deflater);
    return DEFLATER_BYTES;
  }

  private static int leakDirectBuffer() {
    KEPT.add(ByteBuffer.allocateDirect(BLOCK_BYTES));
    return BLOCK_BYTES;
  }

  private static int leakMappedBuffer() throws IOException {
    File path = File.createTempFile("leak", null, new File("."));
    try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
      ByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, MAPPED_BYTES);
      for (int at = 0; at < MAPPED_BYTES; at += PAGE_BYTES) {
        buffer.put(at, (byte) 1);
      }
      KEPT.add(buffer);
    }
    return path.delete() ? MAPPED_BYTES : 0;
  }

  private static int leakMalloc() {
    return mallocAndKeep(BLOCK_BYTES);
  }

  private static int leakMmap() {
    return mmapAndKeep(BLOCK_BYTES);
  }

  private static int leakThread() throws InterruptedException {
    CountDownLatch touched = new CountDownLatch(1);
    Runnable stay =
        () -> {
          touchStack(STACK_BYTES);
          touched.countDown();
          while (true) {
            LockSupport.park();
          }
        };
    Thread thread = new Thread(null, stay, "leaked", 2 * STACK_BYTES);
    thread.setDaemon(true);
    thread.start();
    touched.await();
    return STACK_BYTES;
  }

  private static int leakClassLoader() {
    KEPT.add(new Loader().define());
    return CODE_BYTES;
  }

  private static int allocateAndFree() {
    return useEachAllocator(BLOCK_BYTES);
  }

  /** A class file whose one method is many times "nop". */
  private static byte[] largeClass() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeInt(0xCAFEBABE);
      writeShorts(out, 0, 52, 8); // the version; one more than the constants
      for (String text : new String[] {"Large", "java/lang/Object", "run", "()V", "Code"}) {
        out.write(1);
        out.writeUTF(text);
      }
      out.write(new byte[] {7, 0, 1, 7, 0, 2}); // constants 6 and 7 are the two classes
      writeShorts(out, 1, 6, 7, 0, 0, 1); // public, with no interface or field, and one method
      writeShorts(out, 9, 3, 4, 1, 5); // public static void run(), which has code
      out.writeInt(CODE_BYTES + 12);
      writeShorts(out, 0, 0); // its stack and locals
      out.writeInt(CODE_BYTES);
      out.write(new byte[CODE_BYTES - 1]);
      out.write(0xB1); // return
      writeShorts(out, 0, 0, 0); // no handlers, and no more attributes
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
    return bytes.toByteArray();
  }

  private static void writeShorts(DataOutputStream out, int... values) throws IOException {
    for (int value : values) {
      out.writeShort(value);
    }
  }

  private static native int mallocAndKeep(int bytes);

  private static native int mmapAndKeep(int bytes);

  /** Allocates a block, and after it a small one that keeps it from merging with the next. */
  private static native int mallocAndPin(int bytes);

  private static native void freeBetweenPins();

  /** Installs a SIGSEGV handler that ends the process on a fault in the flickering memory. */
  private static native void claimFaults();

  /** Starts a thread that keeps changing whether that memory can be read. */
  private static native void startFlickering();

  private static native void touchStack(int bytes);

  /** Allocates and frees with malloc, calloc, realloc, posix_memalign, aligned_alloc and mmap. */
  private static native int useEachAllocator(int bytes);
}
