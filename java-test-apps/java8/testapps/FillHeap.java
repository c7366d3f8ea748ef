package testapps;

import java.util.ArrayList;
import java.util.List;

/**
 * Computes for a moment, and then fills the heap with small objects that stay reachable, so that
 * the JVM has no room to shut down in.
 *
 * <p>Usage: {@code FillHeap OTHER_THREADS}. The other threads keep allocating until the end.
 */
public final class FillHeap {
  private static final int LAST_WORK_MILLIS = 100;
  private static final int LINK_LENGTH = 30;

  private static Object[] hoard;
  private static volatile Object escaped;

  private FillHeap() {}

  public static void main(String[] args) throws Exception {
    List<Thread> others = new ArrayList<>();
    for (int i = 0; i < Integer.parseInt(args[0]); i++) {
      others.add(new Thread(FillHeap::churn));
    }
    Tasks.repeatForCpuMillis(LAST_WORK_MILLIS, Workloads::megamorphic);
    others.forEach(Thread::start);
    fill();
  }

  private static void fill() {
    while (true) {
      Object[] link = new Object[LINK_LENGTH];
      link[0] = hoard;
      hoard = link;
    }
  }

  private static void churn() {
    while (true) {
      escaped = new Object[LINK_LENGTH];
    }
  }
}
