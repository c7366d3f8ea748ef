package demo;

import java.util.ArrayList;
import java.util.List;

/** The audit log. Its entries wait in memory until they are archived. */
final class Audit {
  private final List<String> entries = new ArrayList<>();

  void write(String entry) {
    synchronized (entries) {
      entries.add(entry);
    }
  }

  /** The mistake: writers have to wait for as long as the archive takes. */
  void archiveUnderLock() throws InterruptedException {
    synchronized (entries) {
      sendToArchive();
      entries.clear();
    }
  }

  void archive() throws InterruptedException {
    synchronized (entries) {
      entries.clear();
    }
    sendToArchive();
  }

  /** Stands for a write to slow storage. */
  private static void sendToArchive() throws InterruptedException {
    Thread.sleep(Settings.TAIL_MILLIS);
  }
}
