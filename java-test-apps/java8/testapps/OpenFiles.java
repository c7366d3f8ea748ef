package testapps;

import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Starts 600 idle threads, and reports how many files it can then open. Last, it computes on the
 * thread "late" and reports that thread's CPU time.
 */
public final class OpenFiles {
  private static final int THREADS = 600;
  private static final int MILLIS = 300;

  private OpenFiles() {}

  public static void main(String[] args) throws Exception {
    Meter.threadCpu(); // loads its libraries while files can be opened
    CountDownLatch started = new CountDownLatch(THREADS);
    CountDownLatch done = new CountDownLatch(1);
    for (int i = 0; i < THREADS; i++) {
      Tasks.start(
          "idle",
          () -> {
            started.countDown();
            done.await();
          });
    }
    started.await();
    Report.put("files", countFreeDescriptors());
    Tasks.start("late", OpenFiles::compute).join();
    done.countDown();
  }

  private static void compute() throws Exception {
    Tasks.repeatForCpuMillis(MILLIS, Workloads::strings);
    Report.put("cpu", Meter.threadCpu());
  }

  private static int countFreeDescriptors() throws IOException {
    List<FileInputStream> files = new ArrayList<>();
    try {
      while (true) {
        files.add(new FileInputStream("/dev/null"));
      }
    } catch (IOException full) {
      for (FileInputStream file : files) {
        file.close();
      }
    }
    return files.size();
  }
}
