package servers;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import testapps.Report;

/**
 * Serves {@link Endpoints} on loopback until its input ends, and then reports. Each line of input
 * goes to the server's {@link Site#obey}.
 *
 * <p>Usage: {@code Main SITE [virtual]}, where SITE is a class in this package.
 */
public final class Main {
  /** One framework's server. */
  public interface Site {
    /** Returns the port. Requests run on `executor`, where the framework takes one. */
    int start(InetSocketAddress address, Executor executor) throws Exception;

    default void obey(String line) throws Exception {}
  }

  private static final int THREADS = 16;

  private Main() {}

  public static void main(String[] args) throws Exception {
    Executor executor =
        args.length > 1
            ? (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null)
            : Executors.newFixedThreadPool(THREADS);
    Site site = (Site) Class.forName("servers." + args[0]).getConstructor().newInstance();
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    Report.put("port", site.start(address, executor));
    System.out.println("ready");
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      site.obey(line);
    }
    Endpoints.report();
    System.exit(0);
  }
}
