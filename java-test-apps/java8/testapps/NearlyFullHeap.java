package testapps;

import java.util.ArrayList;
import java.util.List;

/**
 * Fills most of the heap, prints "full", and then takes turns to collect and to allocate until its
 * input ends.
 */
public final class NearlyFullHeap {
  private static final double SHARE_TO_FILL = 0.87;
  private static final int BLOCK_BYTES = 10_000;
  private static final int REST_MILLIS = 100;
  private static final List<byte[]> HOARD = new ArrayList<>();

  private static volatile boolean done;
  private static volatile Object escaped;

  private NearlyFullHeap() {}

  public static void main(String[] args) throws Exception {
    while (HOARD.size() < SHARE_TO_FILL * Runtime.getRuntime().maxMemory() / BLOCK_BYTES) {
      HOARD.add(new byte[BLOCK_BYTES]);
    }
    System.gc();
    final Thread collector = Tasks.start("collector", NearlyFullHeap::collect);
    System.out.println("full");
    System.in.read();
    done = true;
    collector.join();
  }

  private static void collect() throws InterruptedException {
    while (!done) {
      System.gc();
      escaped = new byte[BLOCK_BYTES];
      Thread.sleep(REST_MILLIS);
    }
  }
}
