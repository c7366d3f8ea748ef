package jvmprof.requests;

import java.util.Arrays;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A platform or virtual thread, with the stack of visits that it is in. While it is in one, a meter
 * runs on the thread or its carrier, and its samples get the innermost request and labels.
 */
public final class Worker {
  private static final int MAX_DEPTH = 32;
  private static final int FIRST_SWEEP_SIZE = 1024;
  private static final ThreadLocal<Worker> OF_THREAD = new ThreadLocal<>();

  /** The virtual threads that are in a visit. A mount cannot use their thread-locals. */
  private static final ConcurrentHashMap<Thread, Worker> VIRTUAL = new ConcurrentHashMap<>();

  private static volatile int nextSweepSize = FIRST_SWEEP_SIZE;

  final Spelling spelling = new Spelling();
  private final long[] readings = new long[Natives.READING_COUNT];
  private final Thread virtualThread;
  private Visit[] visits = new Visit[2];
  private int depth;

  /** The visit that the meter runs for, or null. */
  private Visit metered;

  private long followedNs;
  private long cpuNs;
  private long allocatedBytes;

  private Worker(Thread thread) {
    boolean isVirtual = thread.getClass().getName().equals("java.lang.VirtualThread");
    virtualThread = isVirtual ? thread : null;
  }

  public static Worker current() {
    Worker worker = OF_THREAD.get();
    if (worker == null) {
      worker = new Worker(Thread.currentThread());
      OF_THREAD.set(worker);
    }
    worker.dropAbandonedVisits();
    return worker;
  }

  /** Their requests are not counted, as it is not known when they ended. */
  private void dropAbandonedVisits() {
    while (depth > 0
        && (visits[depth - 1].isAbandoned || visits[depth - 1] == JvmprofHooks.missedExit)) {
      visits[depth - 1].holdsRequest = false;
      visits[depth - 1].end(false);
    }
  }

  /** A virtual thread is about to run on the calling carrier. */
  public static void mount(Object thread) {
    Worker worker = VIRTUAL.get(thread);
    if (worker != null && worker.metered != null) {
      Natives.startMeter(contextOf(worker.metered));
    }
  }

  public static void unmount(Object thread) {
    Worker worker = VIRTUAL.get(thread);
    if (worker != null && worker.metered != null) {
      worker.readMeter(worker.metered);
    }
  }

  /**
   * What an unmounted virtual thread works for, which is then marked as sampled. The sampler's
   * thread calls this, so the answer is out of date if the thread has just resumed.
   */
  static long sampleContext(Thread thread) {
    Worker worker = VIRTUAL.get(thread);
    Visit visit = worker != null ? worker.metered : null;
    if (visit == null) {
      return 0;
    }
    Request request = visit.request;
    if (request != null) {
      request.wasSampled = true;
    }
    return contextOf(visit);
  }

  /** The innermost visit that was begun with this owner, or null. */
  public Visit find(Object owner) {
    for (int i = depth - 1; i >= 0; i--) {
      if (visits[i].owner == owner && visits[i].recording == Recording.current) {
        return visits[i];
      }
    }
    return null;
  }

  /** The innermost request, or null. */
  public Request request() {
    Visit top = top();
    return top != null ? top.request : null;
  }

  /** A request for the next {@link #visit}, or null if none can begin. */
  public Request newRequest() {
    Recording recording = Recording.current;
    Visit next = nextVisit();
    if (recording == null || next == null) {
      return null;
    }
    if (next.spare == null || next.spare.isShared) {
      next.spare = new Request();
    }
    next.spare.reset(recording);
    return next.spare;
  }

  /** Begins to work for a request. Returns null if it is null, or over. */
  public Visit visit(Object owner, Request request) {
    Visit next = request != null ? nextVisit() : null;
    if (next == null || !request.admit()) {
      return null;
    }
    Visit top = top();
    next.recording = request.recording;
    next.request = request;
    next.holdsRequest = true;
    next.labels = top != null ? top.labels : 0;
    return begin(next, owner);
  }

  /** Begins to put one more label on the thread's samples. Returns null if it cannot. */
  public Visit label(Object owner, String key, String value) {
    Recording recording = Recording.current;
    Visit next = nextVisit();
    if (recording == null || next == null) {
      return null;
    }
    Visit top = top();
    next.recording = recording;
    next.request = request();
    next.holdsRequest = false;
    next.labels = recording.labelSets.with(spelling, top != null ? top.labels : 0, key, value);
    return begin(next, owner);
  }

  private Visit top() {
    return depth > 0 && visits[depth - 1].recording == Recording.current ? visits[depth - 1] : null;
  }

  private Visit nextVisit() {
    while (depth > 0 && top() == null && visits[depth - 1].endsUnseen) {
      visits[depth - 1].end(false);
    }
    if (depth == MAX_DEPTH) {
      return null;
    }
    if (depth == visits.length) {
      visits = Arrays.copyOf(visits, 2 * depth);
    }
    if (visits[depth] == null) {
      visits[depth] = new Visit(this, depth);
    }
    return visits[depth];
  }

  private Visit begin(Visit visit, Object owner) {
    if (virtualThread != null && top() == null) {
      visit.recording.followVirtualThreads(virtualThread);
      dropEndedThreads();
      VIRTUAL.put(virtualThread, this);
    }
    stopMeter();
    visit.owner = owner;
    visit.endsUnseen = false;
    visit.isAbandoned = false;
    if (visit == JvmprofHooks.missedExit) {
      JvmprofHooks.missedExit = null;
    }
    visit.followedNs = followedNs;
    visit.cpuNs = cpuNs;
    visit.allocatedBytes = allocatedBytes;
    visit.startNs = Natives.startMeter(contextOf(visit));
    metered = visit;
    depth++;
    return visit;
  }

  /** A virtual thread may end in a block of the API that it never closed. */
  private static void dropEndedThreads() {
    if (VIRTUAL.size() > nextSweepSize) {
      nextSweepSize = Integer.MAX_VALUE;
      for (Thread thread : VIRTUAL.keySet()) {
        if (!thread.isAlive()) {
          VIRTUAL.remove(thread);
        }
      }
      nextSweepSize = FIRST_SWEEP_SIZE + 2 * VIRTUAL.size();
    }
  }

  static void forgetVirtualThreads() {
    VIRTUAL.clear();
  }

  /** Also ends the visits inside it, which are blocks of the API that were never closed. */
  void leave(Visit visit) {
    if (visit.depth >= depth) {
      return;
    }
    while (depth > visit.depth + 1) {
      visits[depth - 1].end(false);
    }
    depth--;
    stopMeter();
    visit.endNs = readings[Natives.END_NS];
    visit.followedNs = followedNs - visit.followedNs;
    visit.cpuNs = cpuNs - visit.cpuNs;
    visit.allocatedBytes = allocatedBytes - visit.allocatedBytes;
    if (depth > 0) {
      refreshContext();
    } else if (virtualThread != null) {
      VIRTUAL.remove(virtualThread);
    }
  }

  /** Makes samples from now on carry the innermost visit as it is now. */
  void refreshContext() {
    if (depth > 0) {
      stopMeter();
      Natives.startMeter(contextOf(visits[depth - 1]));
      metered = visits[depth - 1];
    }
  }

  private void stopMeter() {
    Visit visit = metered;
    if (visit != null) {
      metered = null;
      readMeter(visit);
    }
  }

  private void readMeter(Visit visit) {
    Natives.stopMeter(readings);
    followedNs += readings[Natives.LENGTH_NS];
    cpuNs += readings[Natives.CPU_NS];
    allocatedBytes += readings[Natives.ALLOCATED_BYTES];
    if (readings[Natives.WAS_SAMPLED] != 0 && visit.request != null) {
      visit.request.wasSampled = true;
    }
  }

  private static long contextOf(Visit visit) {
    if (visit.recording != Recording.current) {
      return 0;
    }
    Request request = visit.request;
    return request != null
        ? Natives.context(request.id, request.name, visit.labels)
        : Natives.context(0, 0, visit.labels);
  }
}
