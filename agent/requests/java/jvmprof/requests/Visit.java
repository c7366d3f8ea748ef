package jvmprof.requests;

/** A stretch of one thread's work for a request, or under a label. Its worker uses it again. */
public final class Visit extends JvmprofToken {
  /** For a hook to keep what it needs at its exit. */
  public Object first;

  public Object second;

  /** Set if its end is an entry hook, which is not called between recordings. */
  public boolean endsUnseen;

  final Worker worker;
  final int depth;
  Object owner;
  Recording recording;

  /** The innermost request at this depth, or null. Only a visit that holds it adds to it. */
  Request request;

  boolean holdsRequest;
  int labels;

  /** The object of the last request that began here, to spare an allocation. */
  Request spare;

  long startNs;
  long endNs;

  /** While it lasts these are the worker's totals at its start, and then what it used. */
  long followedNs;

  long cpuNs;
  long allocatedBytes;

  Visit(Worker worker, int depth) {
    this.worker = worker;
    this.depth = depth;
  }

  public Request request() {
    return request;
  }

  /** Stops measuring, so that what a hook does before {@link #end} is not the request's cost. */
  public void stop() {
    worker.leave(this);
  }

  /** Counts the request, unless it awaits its response or another thread is still in it. */
  public void end(boolean hasThrown) {
    stop();
    Request held = holdsRequest ? request : null;
    holdsRequest = false;
    request = null;
    owner = null;
    first = null;
    second = null;
    if (held != null) {
      held.setOutcome(hasThrown, false);
      held.dismiss(this);
    }
  }
}
