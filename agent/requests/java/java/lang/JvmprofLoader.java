package java.lang;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Loads the jars that are embedded in the agent, out of the application's sight. */
final class JvmprofLoader extends ClassLoader {
  private static final int BUFFER_BYTES = 8192;

  private final Map<String, byte[]> files = new HashMap<>();

  JvmprofLoader() {
    super(null);
  }

  void addJar(byte[] jar) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    try (ZipInputStream input = new ZipInputStream(new ByteArrayInputStream(jar))) {
      for (ZipEntry entry; (entry = input.getNextEntry()) != null; ) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        for (int length; (length = input.read(buffer)) > 0; ) {
          content.write(buffer, 0, length);
        }
        files.put(entry.getName(), content.toByteArray());
      }
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    byte[] content = files.get(name.replace('.', '/').concat(".class"));
    if (content == null) {
      throw new ClassNotFoundException(name);
    }
    return defineClass(name, content, 0, content.length);
  }
}
