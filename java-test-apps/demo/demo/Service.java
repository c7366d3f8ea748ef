package demo;

import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;
import org.eclipse.jetty.util.log.Log;
import org.eclipse.jetty.util.log.StdErrLog;

/**
 * An order service: servlets on Jetty, with Jackson and H2. It listens on the loopback address.
 * {@link Endpoint} lists what it answers, and {@link Settings} its system properties.
 *
 * <p>{@code java -jar demo.jar SECONDS [REQUESTS_PER_SECOND]} runs {@link Load} against the service
 * in another JVM, and exits. It prints "@ start TIME_OF_DAY" for its uptime 0, and "@ PHASE UPTIME"
 * as each phase of the load begins.
 *
 * <p>{@code java -jar demo.jar serve} prints "@ port PORT", and serves another load tool until its
 * own input ends.
 *
 * <p>Both print their CPU time at the end. Times are in nanoseconds.
 */
public final class Service {
  private static final String DEFAULT_REQUESTS_PER_SECOND = "500";

  private Service() {}

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      System.err.println("usage: java -jar demo.jar SECONDS [REQUESTS_PER_SECOND] | serve");
      System.exit(2);
    }
    System.setProperty("org.eclipse.jetty.LEVEL", "WARN");
    System.setProperty("org.eclipse.jetty.util.log.announce", "false");
    Log.setLog(new StdErrLog());

    Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    Truth truth = new Truth();
    try (ChildJvm partners = new ChildJvm(Partners.class)) {
      OrderStore store = new OrderStore();
      Handler handler = application(store, Integer.parseInt(partners.output().readLine()));
      handler = Settings.EXTRA_ALLOCATION_PERCENT > 0 ? new ExtraAllocation(handler) : handler;
      if (Settings.REPORTS_TRUTH) {
        handler = truth.measure(handler, server.getConnectors()[0]);
      }
      server.setHandler(handler);
      Progress.reportIfAsked(server);
      server.start();
      serve(server.getURI().getPort(), args);
    } finally {
      server.stop();
    }
    truth.print();
    OperatingSystemMXBean system =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    System.out.println("@ cpu " + system.getProcessCpuTime());
  }

  private static Handler application(OrderStore store, int partnersPort) throws IOException {
    PartnerClient partners = new PartnerClient(partnersPort);
    Audit audit = new Audit();
    Housekeeping.start(audit);

    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new ServletHolder(new OrderHandler(store, new OrderCache())), "/orders/*");
    context.addServlet(new ServletHolder(new StockHandler()), "/stock/*");
    context.addServlet(new ServletHolder(new ShippingHandler(partners)), "/shipping/*");
    context.addServlet(new ServletHolder(new CheckoutHandler(partners, audit)), "/checkout/*");
    return context;
  }

  private static void serve(int port, String[] args) throws IOException, InterruptedException {
    if (args[0].equals("serve")) {
      System.out.println("@ port " + port);
      ChildJvm.awaitEndOfInput();
      return;
    }
    String pace = args.length > 1 ? args[1] : DEFAULT_REQUESTS_PER_SECOND;
    try (ChildJvm load = new ChildJvm(Load.class, Integer.toString(port), args[0], pace)) {
      follow(load.output());
      load.awaitSuccess();
    }
  }

  /** Passes on the load's report, with the time of day of each phase turned into an uptime. */
  private static void follow(BufferedReader load) throws IOException {
    long start = ManagementFactory.getRuntimeMXBean().getStartTime();
    System.out.println("@ start " + TimeUnit.MILLISECONDS.toNanos(start));
    for (String line = load.readLine(); line != null; line = load.readLine()) {
      if (line.startsWith("@ ")) {
        System.out.println(line);
      } else {
        String[] words = line.split(" ");
        long uptime = Long.parseLong(words[1]) - start;
        System.out.println("@ " + words[0] + " " + TimeUnit.MILLISECONDS.toNanos(uptime));
      }
    }
  }
}
