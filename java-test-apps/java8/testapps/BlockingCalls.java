package testapps;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.Selector;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes calls that a signal could cut short, all at once. Reports how long each took and how often
 * its thread was woken, and prints what a child process inherits.
 *
 * <p>Usage: {@code BlockingCalls [MILLIS_A_CALL]}.
 */
public final class BlockingCalls {
  private static final int SHORT_POLLS = 10;
  private static final int SHORT_POLL_MILLIS = 100;
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final String CHILD =
      "sleep 1; grep -E '^Sig(Blk|Ign|Pnd)' /proc/self/status; ls /proc/self/fd";

  private BlockingCalls() {}

  public static void main(String[] args) throws Exception {
    int millis = args.length > 0 ? Integer.parseInt(args[0]) : 1000;
    NativeWork.compute(1); // loads the library
    try (ServerSocket unvisited = new ServerSocket(0, 1, LOOPBACK);
        ServerSocket silent = new ServerSocket(0, 1, LOOPBACK);
        Socket client = new Socket(LOOPBACK, silent.getLocalPort());
        Selector selector = Selector.open()) {
      unvisited.setSoTimeout(millis);
      client.setSoTimeout(millis);
      List<Thread> threads = new ArrayList<>();
      threads.add(measure("accept", () -> expectTimeout(unvisited::accept)));
      threads.add(measure("read", () -> expectTimeout(client.getInputStream()::read)));
      threads.add(measure("select", () -> selector.select(millis)));
      threads.add(measure("sleep", () -> Thread.sleep(millis)));
      threads.add(
          measure("poll", () -> Report.put("eintr", NativeWork.countPollInterruptions(millis))));
      threads.add(Tasks.start("short polls", BlockingCalls::pollBetweenWork));
      runChild();
      Tasks.join(threads);
    }
  }

  /** A profiler that signals each thread which has run since its last look interrupts them all. */
  private static void pollBetweenWork() throws Exception {
    int interruptions = 0;
    for (int i = 0; i < SHORT_POLLS; i++) {
      Tasks.repeatForCpuMillis(1, () -> {});
      interruptions += NativeWork.isPollInterrupted(SHORT_POLL_MILLIS) ? 1 : 0;
    }
    Report.put("short.eintr", interruptions);
  }

  private static Thread measure(String name, Tasks.Task call) {
    return Tasks.start(
        name,
        () -> {
          long switches = contextSwitches();
          long start = System.nanoTime();
          call.run();
          long elapsed = System.nanoTime() - start;
          long woken = contextSwitches() - switches;
          Report.put("elapsed." + name, elapsed);
          Report.put("woken." + name, woken);
        });
  }

  private static void expectTimeout(Tasks.Task call) throws Exception {
    try {
      call.run();
    } catch (SocketTimeoutException expected) {
      return;
    }
    throw new IOException("no timeout");
  }

  private static long contextSwitches() throws IOException {
    for (String line : Files.readAllLines(Paths.get("/proc/thread-self/status"))) {
      if (line.startsWith("voluntary_ctxt_switches:")) {
        return Long.parseLong(line.substring(line.indexOf(':') + 1).trim());
      }
    }
    throw new IOException("the kernel does not count context switches");
  }

  private static void runChild() throws IOException, InterruptedException {
    Process child = new ProcessBuilder("sh", "-c", CHILD).start();
    try (BufferedReader output =
        new BufferedReader(new InputStreamReader(child.getInputStream(), StandardCharsets.UTF_8))) {
      output.lines().forEach(line -> System.out.println("child " + line));
    }
    System.out.println("child exit " + child.waitFor());
  }
}
