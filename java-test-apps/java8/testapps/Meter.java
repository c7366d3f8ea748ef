package testapps;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** The JVM's own counters, which are the truth that a profile is held against. */
public final class Meter {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private Meter() {}

  /** Returns the CPU time of the calling thread, in nanoseconds. */
  public static long threadCpu() {
    return THREADS.getCurrentThreadCpuTime();
  }

  /** Returns the bytes that the calling thread has allocated. */
  @SuppressWarnings("deprecation") // threadId() is from Java 19
  public static long threadAllocated() {
    return THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
  }

  /** Returns the CPU time of the whole process, in nanoseconds, to the kernel's tick. */
  public static long processCpu() {
    return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getProcessCpuTime();
  }

  /** Reports the process's CPU time as "process.NAME", and the time of day as "millis.NAME". */
  public static void reportProcessCpu(String name) {
    long cpu = processCpu();
    long millis = System.currentTimeMillis();
    Report.put("process." + name, cpu);
    Report.put("millis." + name, millis);
  }
}
