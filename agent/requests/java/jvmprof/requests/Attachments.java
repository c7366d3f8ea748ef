package jvmprof.requests;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Ties values to a server's objects, by identity, without keeping those alive: a response that is
 * never completed leaks nothing. A value must not refer to its object.
 */
public final class Attachments<V> {
  private final ConcurrentHashMap<Key, V> values = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  public void put(Object object, V value) {
    for (Reference<?> key; (key = collected.poll()) != null; ) {
      values.remove(key);
    }
    values.put(new Key(object, collected), value);
  }

  public V get(Object object) {
    return values.isEmpty() ? null : values.get(new Key(object, null));
  }

  public V remove(Object object) {
    return values.isEmpty() ? null : values.remove(new Key(object, null));
  }

  /** Once its object is gone, it equals only itself. */
  private static final class Key extends WeakReference<Object> {
    private final int hash;

    Key(Object object, ReferenceQueue<Object> queue) {
      super(object, queue);
      hash = System.identityHashCode(object);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      Object object = get();
      return other == this || object != null && ((Key) other).get() == object;
    }
  }
}
