import java.io.File;
import java.io.IOException;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;

/** Prints the objects of a heap dump that retain the most, as VisualVM's library finds them. */
public final class VisualVmHeap {
  private static final int ROWS = 20;

  private VisualVmHeap() {}

  public static void main(String[] args) throws IOException {
    Heap heap = HeapFactory.createHeap(new File(args[0]));
    for (Instance instance : heap.getBiggestObjectsByRetainedSize(ROWS)) {
      System.out.println(instance.getRetainedSize() + " " + instance.getJavaClass().getName());
    }
  }
}
