package jvmprof.bytecode;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jvmprof.requests.Hook;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Puts hooks into some methods of a class. It adds no member, and copies the other methods. */
public final class ClassRewriter {
  /** Chooses the methods. */
  public interface Selector {
    /** The outermost first; empty to leave the method alone. */
    List<Hook> hooksFor(String method, String descriptor);

    /** The number by which changed code names a hook. */
    int numberOf(Hook hook);
  }

  private static final int MAJOR_VERSION_OFFSET = 6;

  /**
   * ASM refuses classes that are newer than itself, though code has had the same form since Java
   * 11. So it is shown an older version. It still refuses a constant or opcode that it lacks.
   */
  private static final int VERSION_FOR_ASM = Opcodes.V17;

  /** The newest that this has been checked against: Java 27. */
  private static final int MAX_VERSION = 71;

  private static final int WITHOUT_OWN_CODE =
      Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE | Opcodes.ACC_BRIDGE;

  private ClassRewriter() {}

  /** Returns null if no method was chosen. Throws if the class cannot be changed. */
  public static byte[] rewrite(byte[] classFile, Selector selector) {
    int version = classFile[MAJOR_VERSION_OFFSET + 1] & 0xFF;
    if (version > MAX_VERSION || classFile[MAJOR_VERSION_OFFSET] != 0) {
      throw new IllegalArgumentException("its version is newer than the agent knows");
    }
    classFile[MAJOR_VERSION_OFFSET + 1] = (byte) Math.min(version, VERSION_FOR_ASM);
    ClassReader reader = new ClassReader(classFile);
    Survey survey = new Survey(selector);
    reader.accept(survey, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    if (survey.plans.isEmpty()) {
      return null;
    }
    ClassWriter writer = new ClassWriter(reader, 0);
    boolean hasFrames = version >= Opcodes.V1_6;
    reader.accept(
        new Rewrite(writer, selector, survey.plans, hasFrames), ClassReader.EXPAND_FRAMES);
    byte[] changed = writer.toByteArray();
    changed[MAJOR_VERSION_OFFSET + 1] = (byte) version;
    return changed;
  }

  /** Learns how many locals a chosen method has, as its hooks' tokens go after them. */
  private static final class Plan extends MethodVisitor {
    final List<Hook> hooks;
    int localCount;

    Plan(List<Hook> hooks) {
      super(Opcodes.ASM9);
      this.hooks = hooks;
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      localCount = maxLocals;
    }
  }

  /** The first pass, which finds the methods. */
  private static final class Survey extends ClassVisitor {
    final Map<String, Plan> plans = new HashMap<>();
    private final Selector selector;

    Survey(Selector selector) {
      super(Opcodes.ASM9);
      this.selector = selector;
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      if ((access & WITHOUT_OWN_CODE) != 0 || name.startsWith("<")) {
        return null;
      }
      Plan plan = new Plan(selector.hooksFor(name, descriptor));
      if (plan.hooks.isEmpty()) {
        return null;
      }
      plans.put(name.concat(descriptor), plan);
      return plan;
    }
  }

  /** The second pass, which changes them. */
  private static final class Rewrite extends ClassVisitor {
    private final Selector selector;
    private final Map<String, Plan> plans;
    private final boolean hasFrames;

    Rewrite(ClassWriter writer, Selector selector, Map<String, Plan> plans, boolean hasFrames) {
      super(Opcodes.ASM9, writer);
      this.selector = selector;
      this.plans = plans;
      this.hasFrames = hasFrames;
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
      Plan plan = plans.get(name.concat(descriptor));
      for (int i = 0; plan != null && i < plan.hooks.size(); i++) {
        Hook hook = plan.hooks.get(i);
        int tokenLocal = plan.localCount + plan.hooks.size() - 1 - i;
        next =
            new HookInserter(
                next, access, descriptor, hook, selector.numberOf(hook), tokenLocal, hasFrames);
      }
      return next;
    }
  }
}
