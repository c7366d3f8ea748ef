package jvmprof.requests;

/** What lasts for one recording. Requests and labels of an earlier one count for nothing. */
final class Recording {
  /** Null between recordings. */
  static volatile Recording current;

  final Names names;
  final LabelSets labelSets;
  private volatile boolean followsVirtualThreads;

  Recording(int maxNames) {
    names = new Names(maxNames);
    labelSets = new LabelSets(maxNames);
  }

  /** Mounts cost nothing more until a request first runs on a virtual thread. */
  void followVirtualThreads(Thread thread) {
    if (followsVirtualThreads) {
      return;
    }
    synchronized (this) {
      if (!followsVirtualThreads) {
        Natives.followVirtualThreads(thread.getClass());
        followsVirtualThreads = true;
      }
    }
  }
}
