package jvmprof.bytecode;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jvmprof.requests.Hook;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Wraps one method's code in place, so that stack traces keep their frames and lines.
 *
 * <pre>
 * Object token = JvmprofHooks.enter(number, this, first, second, third);
 * try {
 *   ...the code, with JvmprofHooks.exit(null, number, token) before each return...
 * } catch (Throwable thrown) {
 *   try {
 *     JvmprofHooks.exit(thrown, number, token);
 *   } catch (Throwable outOfStack) {
 *     if (token != null) JvmprofHooks.missedExit = token;
 *     throw outOfStack;
 *   }
 *   throw thrown;
 * }
 * </pre>
 */
final class HookInserter extends MethodVisitor {
  private static final String HOOKS = "java/lang/JvmprofHooks";
  private static final String ENTER =
      "(ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
  private static final String EXIT = "(Ljava/lang/Throwable;ILjava/lang/Object;)V";
  private static final int EXTRA_STACK = 2 + Hook.MAX_PARAMETERS;

  private final boolean isStatic;
  private final Type[] parameters;
  private final Hook hook;
  private final int number;
  private final int tokenLocal;
  private final boolean hasFrames;
  private final Label entry = new Label();
  private final Label body = new Label();
  private boolean hasLine;

  HookInserter(
      MethodVisitor next,
      int access,
      String descriptor,
      Hook hook,
      int number,
      int tokenLocal,
      boolean hasFrames) {
    super(Opcodes.ASM9, next);
    this.isStatic = (access & Opcodes.ACC_STATIC) != 0;
    this.parameters = Type.getArgumentTypes(descriptor);
    this.hook = hook;
    this.number = number;
    this.tokenLocal = tokenLocal;
    this.hasFrames = hasFrames;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    super.visitLabel(entry);
    super.visitIntInsn(Opcodes.SIPUSH, number);
    if (isStatic) {
      super.visitInsn(Opcodes.ACONST_NULL);
    } else {
      super.visitVarInsn(Opcodes.ALOAD, 0);
    }
    for (int i = 0; i < Hook.MAX_PARAMETERS; i++) {
      if (i < hook.parameters.length) {
        loadParameter(hook.parameters[i]);
      } else {
        super.visitInsn(Opcodes.ACONST_NULL);
      }
    }
    super.visitMethodInsn(Opcodes.INVOKESTATIC, HOOKS, "enter", ENTER, false);
    super.visitVarInsn(Opcodes.ASTORE, tokenLocal);
    super.visitLabel(body);
  }

  private void loadParameter(int index) {
    if (parameters[index].getSort() != Type.OBJECT) {
      throw new IllegalArgumentException("a method has other parameters than expected");
    }
    int local = isStatic ? 0 : 1;
    for (int i = 0; i < index; i++) {
      local += parameters[i].getSize();
    }
    super.visitVarInsn(Opcodes.ALOAD, local);
  }

  /** The wait for a synchronized method's lock is shown at its first instruction's line. */
  @Override
  public void visitLineNumber(int line, Label start) {
    if (!hasLine) {
      hasLine = true;
      super.visitLineNumber(line, entry);
    }
    super.visitLineNumber(line, start);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN && hook.hasExit()) {
      super.visitInsn(Opcodes.ACONST_NULL);
      callExit();
    }
    super.visitInsn(opcode);
  }

  private void callExit() {
    super.visitIntInsn(Opcodes.SIPUSH, number);
    super.visitVarInsn(Opcodes.ALOAD, tokenLocal);
    super.visitMethodInsn(Opcodes.INVOKESTATIC, HOOKS, "exit", EXIT, false);
  }

  /** Every frame gets the token after its own locals. */
  @Override
  public void visitFrame(int type, int localCount, Object[] locals, int stackSize, Object[] stack) {
    List<Object> all = new ArrayList<>(Arrays.asList(locals).subList(0, localCount));
    int slots = 0;
    for (Object local : all) {
      slots += Opcodes.LONG.equals(local) || Opcodes.DOUBLE.equals(local) ? 2 : 1;
    }
    for (; slots < tokenLocal; slots++) {
      all.add(Opcodes.TOP);
    }
    all.add("java/lang/Object");
    super.visitFrame(type, all.size(), all.toArray(), stackSize, stack);
  }

  /** The handler comes last in the table, so that the method's own go first. */
  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    if (hook.hasExit()) {
      Label handler = new Label();
      Label called = new Label();
      Label missed = new Label();
      Label rethrow = new Label();
      super.visitTryCatchBlock(body, handler, handler, null);
      super.visitTryCatchBlock(handler, called, missed, null);
      visitLabelWithThrowable(handler);
      super.visitInsn(Opcodes.DUP);
      callExit();
      super.visitLabel(called);
      super.visitInsn(Opcodes.ATHROW);

      visitLabelWithThrowable(missed);
      super.visitVarInsn(Opcodes.ALOAD, tokenLocal);
      super.visitJumpInsn(Opcodes.IFNULL, rethrow);
      super.visitVarInsn(Opcodes.ALOAD, tokenLocal);
      super.visitFieldInsn(Opcodes.PUTSTATIC, HOOKS, "missedExit", "Ljava/lang/Object;");
      visitLabelWithThrowable(rethrow);
      super.visitInsn(Opcodes.ATHROW);
    }
    super.visitMaxs(maxStack + EXTRA_STACK, tokenLocal + 1);
  }

  private void visitLabelWithThrowable(Label label) {
    super.visitLabel(label);
    if (hasFrames) {
      visitFrame(Opcodes.F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
    }
  }
}
