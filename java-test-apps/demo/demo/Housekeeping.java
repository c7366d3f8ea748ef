package demo;

import java.util.LinkedList;
import java.util.List;

/** A thread that archives the audit log about once a second. */
final class Housekeeping implements Runnable {
  private static final int PAUSE_MILLIS = 800;
  private static final int CATALOG_ARTICLES = 1_000_000;

  private final Audit audit;

  /** Live objects, which make a collection of the whole heap take long. */
  private final List<Integer> catalog = new LinkedList<>();

  private Housekeeping(Audit audit) {
    this.audit = audit;
    for (int i = 0; Settings.TAIL == Settings.Tail.GC && i < CATALOG_ARTICLES; i++) {
      catalog.add(i);
    }
  }

  static void start(Audit audit) {
    Thread thread = new Thread(new Housekeeping(audit), "housekeeping");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void run() {
    try {
      while (true) {
        Thread.sleep(PAUSE_MILLIS);
        tidyUp();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void tidyUp() throws InterruptedException {
    if (Settings.TAIL == Settings.Tail.LOCK) {
      audit.archiveUnderLock();
    } else {
      audit.archive();
    }
    if (Settings.TAIL == Settings.Tail.GC) {
      System.gc();
    }
  }
}
