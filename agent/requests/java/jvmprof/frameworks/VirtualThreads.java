package jvmprof.frameworks;

import jvmprof.requests.EntryHook;
import jvmprof.requests.Framework;
import jvmprof.requests.Hook;
import jvmprof.requests.Worker;

/**
 * Moves a virtual thread's request from carrier to carrier. JVMTI's events for mounts would slow
 * every switch down by more. These hooks run inside the switch, and may not block or load a class.
 */
public final class VirtualThreads implements Framework {
  private final Hook mount =
      new EntryHook() {
        @Override
        protected void called(Object thread, Object first, Object second) {
          Worker.mount(thread);
        }
      };

  private final Hook unmount =
      new EntryHook() {
        @Override
        protected void called(Object thread, Object first, Object second) {
          Worker.unmount(thread);
        }
      };

  /** Runs both once, so that all that they use is linked. */
  public VirtualThreads() {
    Worker.mount(this);
    Worker.unmount(this);
  }

  @Override
  public Hook hookFor(String className, String method, String descriptor) {
    if (method.equals("mount")) {
      return mount;
    }
    return method.equals("unmount") ? unmount : null;
  }
}
