package jvmprof.requests;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jvmprof.bytecode.ClassRewriter;

/** What the agent calls, and where the calls of changed methods arrive. There is only one. */
final class Bridge extends JvmprofHooks {
  private final Map<String, Framework> frameworks = new HashMap<>();
  private final Map<String, TraceHook> traces = new HashMap<>();

  /** Changed code holds an index into this, so it only grows. */
  private volatile Hook[] hooks = new Hook[0];

  /** A hook may run where loading a class would fail for good, as on a full stack. */
  Bridge() throws ClassNotFoundException {
    Class<?>[] needed = {Worker.class, Visit.class, Request.class, Spelling.class};
    for (Class<?> each : needed) {
      Class.forName(each.getName(), true, each.getClassLoader());
    }
  }

  void start(int maxNames) {
    Recording.current = new Recording(maxNames);
    setActive(true);
  }

  void stop() {
    setActive(false);
    Recording.current = null;
    Worker.forgetVirtualThreads();
  }

  long sampleContext(Thread virtualThread) {
    return Worker.sampleContext(virtualThread);
  }

  /**
   * Returns the changed class, or null if none of its methods is wanted. `framework` is the name of
   * a class in jvmprof.frameworks, or null. `traced` has the CLASS.METHOD of each trace= option for
   * this class, and this sets to null those that name no method.
   */
  byte[] transform(byte[] classFile, String className, String framework, String[] traced)
      throws ReflectiveOperationException {
    Selection selection = new Selection(className, findFramework(framework), traced);
    byte[] changed = ClassRewriter.rewrite(classFile, selection);
    for (int i = 0; i < traced.length; i++) {
      traced[i] = selection.matched.contains(traced[i]) ? traced[i] : null;
    }
    return changed;
  }

  private synchronized Framework findFramework(String name) throws ReflectiveOperationException {
    if (name != null && !frameworks.containsKey(name)) {
      Class<?> type = Class.forName("jvmprof.frameworks.".concat(name));
      frameworks.put(name, (Framework) type.getConstructor().newInstance());
    }
    return frameworks.get(name);
  }

  private synchronized Hook findTrace(String name) {
    if (!traces.containsKey(name)) {
      traces.put(name, new TraceHook(name));
    }
    TraceHook hook = traces.get(name);
    hook.enableFor(Recording.current);
    return hook;
  }

  private synchronized int register(Hook hook) {
    int number = Arrays.asList(hooks).indexOf(hook);
    if (number < 0) {
      number = hooks.length;
      Hook[] more = Arrays.copyOf(hooks, number + 1);
      more[number] = hook;
      hooks = more;
    }
    return number;
  }

  @Override
  protected Object onEnter(int hook, Object self, Object first, Object second, Object third)
      throws Exception {
    return hooks[hook].enter(self, first, second, third);
  }

  @Override
  protected void onExit(int hook, Object token, boolean hasThrown) throws Exception {
    hooks[hook].exit(token, hasThrown);
  }

  @Override
  protected void onFailure(int hook, Throwable failure) {
    Hook.reportFailure(hooks[hook].getClass(), failure);
  }

  /** The methods of one class that get hooks. */
  private final class Selection implements ClassRewriter.Selector {
    final List<String> matched = new ArrayList<>();
    private final String className;
    private final Framework framework;
    private final String[] traced;

    Selection(String className, Framework framework, String[] traced) {
      this.className = className;
      this.framework = framework;
      this.traced = traced;
    }

    @Override
    public List<Hook> hooksFor(String method, String descriptor) {
      List<Hook> found = new ArrayList<>();
      Hook own = framework != null ? framework.hookFor(className, method, descriptor) : null;
      if (own != null) {
        found.add(own);
      }
      for (String name : traced) {
        if (name.substring(name.lastIndexOf('.') + 1).equals(method)) {
          matched.add(name);
          found.add(findTrace(name));
        }
      }
      return found;
    }

    @Override
    public int numberOf(Hook hook) {
      return register(hook);
    }
  }
}
