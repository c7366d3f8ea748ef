package jvmprof.requests;

import java.util.concurrent.atomic.AtomicLong;

/**
 * One request. Threads visit it, perhaps several at once. It is counted once its response is
 * complete and the last of them has left.
 */
public final class Request {
  private static final int NOT_FOUND = 404;
  private static final int FIRST_SERVER_ERROR = 500;
  private static final int TRACE_ID_START = "00-".length();
  private static final int DIGITS_IN_LONG = 16;
  private static final int MIN_TRACEPARENT_LENGTH = 55;
  private static final AtomicLong LAST_ID = new AtomicLong();

  Recording recording;
  long id;
  int name;
  boolean wasSampled;

  /** Whether it may outlive its first visit, so that the object cannot be used again. */
  boolean isShared;

  /** What the client asked for. There is no method if it is not HTTP. */
  private String method;

  private String target;
  private boolean hasChosenName;
  private boolean isError;
  private boolean isUnknownToServer;
  private long traceIdHigh;
  private long traceIdLow;

  private int holds;
  private boolean awaitsResponse;
  private boolean isAsynchronous;
  private boolean isCounted;
  private long startNs;
  private long endNs;
  private long followedNs;
  private long cpuNs;
  private long allocatedBytes;

  void reset(Recording current) {
    recording = current;
    id = LAST_ID.incrementAndGet();
    name = 0;
    method = null;
    target = null;
    hasChosenName = false;
    isError = false;
    isUnknownToServer = false;
    wasSampled = false;
    isCounted = false;
    holds = 0;
    traceIdHigh = 0;
    traceIdLow = 0;
    startNs = 0;
    endNs = 0;
    followedNs = 0;
    cpuNs = 0;
    allocatedBytes = 0;
  }

  /** Names it by what the client sent: an HTTP method and a URI, or null and a remote method. */
  public void setTarget(Worker worker, String httpMethod, String uriOrName) {
    method = httpMethod;
    target = uriOrName != null ? uriOrName : "";
    name = nameOfTarget(worker, Names.Trust.DOUBTFUL);
  }

  private int nameOfTarget(Worker worker, Names.Trust trust) {
    return method != null
        ? recording.names.ofPath(worker.spelling, method, target, trust)
        : recording.names.ofText(worker.spelling, target, trust);
  }

  /** The first route wins, as later ones are forwards to views and error pages. */
  public void setRoute(Worker worker, String prefix, String route) {
    if (!hasChosenName) {
      choose(worker, recording.names.ofRoute(worker.spelling, method, prefix, route));
    }
  }

  public void setName(Worker worker, String text) {
    choose(worker, recording.names.ofText(worker.spelling, text, Names.Trust.CHOSEN));
  }

  private void choose(Worker worker, int number) {
    hasChosenName = true;
    name = number != 0 ? number : Names.OTHER;
    worker.refreshContext();
  }

  /** Takes the trace id from a W3C traceparent header, which may be null or malformed. */
  public void setTraceParent(String header) {
    int end = TRACE_ID_START + 2 * DIGITS_IN_LONG;
    if (header == null
        || header.length() < MIN_TRACEPARENT_LENGTH
        || header.charAt(TRACE_ID_START - 1) != '-'
        || header.charAt(end) != '-') {
      return;
    }
    long high = 0;
    long low = 0;
    for (int i = TRACE_ID_START; i < end; i++) {
      int digit = Character.digit(header.charAt(i), 16);
      if (digit < 0) {
        return;
      }
      high = high << 4 | low >>> Long.SIZE - 4;
      low = low << 4 | digit;
    }
    traceIdHigh = high;
    traceIdLow = low;
  }

  public void setHttpStatus(int status) {
    setOutcome(status >= FIRST_SERVER_ERROR, status == NOT_FOUND);
  }

  /** An error stays one. */
  public void setOutcome(boolean hasFailed, boolean isNotFound) {
    if (hasFailed) {
      isError = true;
    }
    if (isNotFound) {
      isUnknownToServer = true;
    }
  }

  /** From now on it lasts until {@link #completeResponse}, whoever visits it. */
  public synchronized void awaitResponse() {
    isShared = true;
    if (!awaitsResponse) {
      awaitsResponse = true;
      holds++;
    }
  }

  /** Any thread may call it, and more than once. */
  public synchronized void completeResponse() {
    if (awaitsResponse) {
      awaitsResponse = false;
      isAsynchronous = holds == 1;
      endNs = Math.max(endNs, System.nanoTime());
      release();
    }
  }

  /** False once the recording in which it began has ended. */
  public boolean isOfThisRecording() {
    return recording == Recording.current;
  }

  /** Returns false if it is too late to visit it. */
  boolean admit() {
    if (!isShared) {
      holds++;
      return true;
    }
    synchronized (this) {
      holds++;
      return !isCounted && isOfThisRecording();
    }
  }

  /** Adds what a visit used, and ends the visit's hold. */
  void dismiss(Visit visit) {
    if (!isShared) {
      add(visit);
      return;
    }
    synchronized (this) {
      add(visit);
    }
  }

  private void add(Visit visit) {
    startNs = startNs == 0 ? visit.startNs : Math.min(startNs, visit.startNs);
    endNs = Math.max(endNs, visit.endNs);
    followedNs += visit.followedNs;
    cpuNs += visit.cpuNs;
    allocatedBytes += visit.allocatedBytes;
    release();
  }

  private void release() {
    if (--holds > 0 || isCounted || startNs == 0 || !isOfThisRecording()) {
      return;
    }
    isCounted = true;
    if (name == 0 && target != null && !isUnknownToServer) {
      name = nameOfTarget(Worker.current(), Names.Trust.SERVED);
    }
    target = null;
    Natives.finishRequest(
        Natives.context(id, name != 0 ? name : Names.OTHER, 0),
        startNs,
        endNs,
        followedNs,
        cpuNs,
        allocatedBytes,
        isError,
        isAsynchronous,
        wasSampled,
        traceIdHigh,
        traceIdLow);
  }
}
