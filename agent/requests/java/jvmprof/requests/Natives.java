package jvmprof.requests;

import java.lang.reflect.AccessibleObject;

/** The way into the agent. agent/requests/natives.c has the other side. */
final class Natives {
  /** Where {@link #stopMeter} puts its readings. */
  static final int END_NS = 0;

  static final int LENGTH_NS = 1;
  static final int CPU_NS = 2;
  static final int ALLOCATED_BYTES = 3;
  static final int WAS_SAMPLED = 4;
  static final int READING_COUNT = 5;

  private static final int NAME_BITS = 12;
  private static final int LABELS_BITS = 12;

  private Natives() {}

  /** The word that samples carry, laid out as in agent/core/handler/request_context.h. */
  static long context(long requestId, int name, int labels) {
    return (requestId << NAME_BITS | name) << LABELS_BITS | labels;
  }

  /** Gives the thread's samples a context, notes its counters, and returns the time. */
  static native long startMeter(long context);

  /** Takes the context away, and tells what the thread has used since {@link #startMeter}. */
  static native void stopMeter(long[] readings);

  static native void finishRequest(
      long context,
      long startNs,
      long endNs,
      long followedNs,
      long cpuNs,
      long allocatedBytes,
      boolean isError,
      boolean isAsynchronous,
      boolean wasSampled,
      long traceIdHigh,
      long traceIdLow);

  static native void defineName(int number, String name);

  /** The set of labels `number` is the set `outer` with one more label. */
  static native void defineLabels(int number, int outer, String key, String value);

  /** Like setAccessible, but no module or security manager can refuse. */
  static native void makeAccessible(AccessibleObject member);

  /** Changes the JDK's class of virtual threads so that it tells of mounts. */
  static native void followVirtualThreads(Class<?> threadClass);

  /** Adds a sentence to the recording's warnings, unless it is there. */
  static native void caveat(String text);
}
