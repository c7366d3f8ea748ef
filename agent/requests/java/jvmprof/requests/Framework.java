package jvmprof.requests;

/** Picks the methods to change, in the classes that agent/requests/targets.c lists for it. */
public interface Framework {
  /** The hook for a method, or null. The class's name has slashes, as in a class file. */
  Hook hookFor(String className, String method, String descriptor);
}
