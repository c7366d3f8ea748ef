package testapps;

/**
 * Makes exceptions at known lines, and reports how many and where.
 *
 * <p>Usage: {@code Exceptions SECONDS}. It first makes a few, and then a storm for that long. With
 * a second argument, the storm is of exceptions without a stack trace.
 */
public final class Exceptions {
  private static final int FEW = 5;
  private static final int PARSES_PER_REFUSAL = 3;
  private static final int DEPTH = 30;

  private static volatile Object escaped;
  private static volatile int zero;

  private static class Refused extends RuntimeException {
    private static final long serialVersionUID = 1;

    Refused() {
      this("refused");
    }

    Refused(String message) {
      super(message);
    }
  }

  private static final class Stackless extends RuntimeException {
    private static final long serialVersionUID = 1;

    Stackless() {
      super(null, null, false, false);
    }
  }

  private static final class Order {
    Order() {
      throw new IllegalStateException();
    }
  }

  private Exceptions() {}

  public static void main(String[] args) {
    for (int i = 0; i < FEW; i++) {
      makeFew();
    }
    Report.put("few", FEW);
    long rounds = 0;
    for (long end = Tasks.deadline(args[0]); System.nanoTime() < end; rounds++) {
      if (args.length > 1) {
        catchStackless();
      } else {
        storm(DEPTH);
      }
    }
    Report.put("parse", rounds * PARSES_PER_REFUSAL);
    Report.put("refuse", rounds);
    reportLine("parse", parse());
    reportLine("refuse", refuse());
  }

  private static void makeFew() {
    try {
      escaped = new Order();
    } catch (IllegalStateException e) {
      reportLine("<init>", e);
    }
    try {
      escaped = 1 / zero;
    } catch (ArithmeticException e) {
      reportLine("makeFew", e);
    }
    escaped = new Stackless();
  }

  private static void storm(int depth) {
    if (depth > 0) {
      storm(depth - 1);
      return;
    }
    for (int i = 0; i < PARSES_PER_REFUSAL; i++) {
      escaped = parse();
    }
    escaped = refuse();
  }

  private static void catchStackless() {
    try {
      throwStackless(DEPTH);
    } catch (Stackless e) {
      escaped = e;
    }
  }

  private static void throwStackless(int depth) {
    if (depth == 0) {
      throw new Stackless();
    }
    throwStackless(depth - 1);
  }

  private static Exception parse() {
    try {
      escaped = Integer.parseInt("twelve");
      return null;
    } catch (NumberFormatException e) {
      return e;
    }
  }

  private static Exception refuse() {
    return new Refused();
  }

  private static void reportLine(String method, Exception exception) {
    for (StackTraceElement frame : exception.getStackTrace()) {
      if (frame.getMethodName().equals(method)) {
        Report.put("line." + method, frame.getLineNumber());
        return;
      }
    }
  }
}
