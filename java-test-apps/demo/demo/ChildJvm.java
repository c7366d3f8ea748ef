package demo;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Runs a class of the demo in a JVM of its own, so that it stays out of the service's profile. */
final class ChildJvm implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;

  /** The child gets this JVM's {@link Settings}. */
  ChildJvm(Class<?> program, String... arguments) throws IOException {
    List<String> words = new ArrayList<>();
    words.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    Collections.addAll(words, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith("demo.")) {
        words.add("-D" + name + "=" + System.getProperty(name));
      }
    }
    Collections.addAll(words, "-cp", System.getProperty("java.class.path"), program.getName());
    Collections.addAll(words, arguments);
    ProcessBuilder builder = new ProcessBuilder(words);
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    output =
        new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
  }

  /** Returns once whoever started this JVM has closed its input, or has died. */
  static void awaitEndOfInput() throws IOException {
    while (System.in.read() >= 0) {
      continue;
    }
  }

  BufferedReader output() {
    return output;
  }

  void awaitSuccess() throws IOException, InterruptedException {
    if (process.waitFor() != 0) {
      throw new IOException("a child JVM ended with exit code " + process.exitValue());
    }
  }

  @Override
  public void close() {
    process.destroy();
  }
}
