package demo;

import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.log.Log;
import org.eclipse.jetty.util.log.StdErrLog;

/**
 * An order service on Jetty, Jackson and H2. It listens on the loopback address, runs {@link Load}
 * against itself in another JVM, and exits.
 *
 * <p>Usage: {@code java -jar demo.jar SECONDS [ROUNDS_PER_SECOND]}. Prints "@ PHASE UPTIME" as each
 * phase of the load begins, and at the end its CPU time, all in nanoseconds.
 */
public final class Service {
  private static final String DEFAULT_ROUNDS_PER_SECOND = "200";

  private Service() {}

  public static void main(String[] args) throws Exception {
    System.setProperty("org.eclipse.jetty.LEVEL", "WARN");
    System.setProperty("org.eclipse.jetty.util.log.announce", "false");
    Log.setLog(new StdErrLog());

    Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    server.setHandler(new OrderHandler(new OrderStore(), new OrderCache()));
    Progress.reportIfAsked(server);
    server.start();
    try {
      String pace = args.length > 1 ? args[1] : DEFAULT_ROUNDS_PER_SECOND;
      follow(startLoad(server.getURI().getPort(), args[0], pace));
    } finally {
      server.stop();
    }
    OperatingSystemMXBean system =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    System.out.println("@ cpu " + system.getProcessCpuTime());
  }

  private static Process startLoad(int port, String seconds, String pace) throws IOException {
    ProcessBuilder load =
        new ProcessBuilder(
            Paths.get(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Load.class.getName(),
            Integer.toString(port),
            seconds,
            pace);
    load.environment().remove("JAVA_TOOL_OPTIONS"); // the load is not to be profiled
    return load.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private static void follow(Process load) throws IOException, InterruptedException {
    try (BufferedReader phases =
        new BufferedReader(new InputStreamReader(load.getInputStream(), StandardCharsets.UTF_8))) {
      long start = ManagementFactory.getRuntimeMXBean().getStartTime();
      for (String line = phases.readLine(); line != null; line = phases.readLine()) {
        String[] words = line.split(" ");
        long uptime = Long.parseLong(words[1]) - start;
        System.out.println("@ " + words[0] + " " + TimeUnit.MILLISECONDS.toNanos(uptime));
      }
    }
    if (load.waitFor() != 0) {
      throw new IOException("the load failed");
    }
  }
}
