package testapps;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.ToolProvider;

/**
 * Runs javac again and again on the thread "javac", and reports the process's CPU time around it.
 *
 * <p>Usage: {@code Compile CPU_MILLIS SOURCE_FOLDER}.
 */
public final class Compile {
  private Compile() {}

  public static void main(String[] args) throws InterruptedException {
    List<String> words = new ArrayList<>(Arrays.asList("-d", ".", "-nowarn", "-encoding", "UTF-8"));
    for (File source : new File(args[1]).listFiles((folder, name) -> name.endsWith(".java"))) {
      words.add(source.getPath());
    }
    long millis = Long.parseLong(args[0]);
    Meter.reportProcessCpu("start");
    Tasks.start("javac", () -> Tasks.repeatForCpuMillis(millis, () -> compile(words))).join();
    Meter.reportProcessCpu("end");
  }

  private static void compile(List<String> words) throws IOException {
    String[] arguments = words.toArray(new String[0]);
    if (ToolProvider.getSystemJavaCompiler().run(null, System.out, System.out, arguments) != 0) {
      throw new IOException("javac failed");
    }
  }
}
