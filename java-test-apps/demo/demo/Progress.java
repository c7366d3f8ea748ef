package demo;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.eclipse.jetty.server.Server;

/** Lets {@code bench/run whole} see, from outside, how many requests have been answered. */
final class Progress {
  private Progress() {}

  /** If the property "progress" names a file, keeps the count in it, as 8 big-endian bytes. */
  static void reportIfAsked(Server server) throws IOException {
    String path = System.getProperty("progress");
    if (path == null) {
      return;
    }
    try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
      ByteBuffer count = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES);
      server.setRequestLog((request, response) -> increment(count));
    }
  }

  private static synchronized void increment(ByteBuffer count) {
    count.putLong(0, count.getLong(0) + 1);
  }
}
