package servers;

import java.io.IOException;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import javax.servlet.DispatcherType;
import javax.servlet.Servlet;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import testapps.Report;

/**
 * Serves one request whose class comes from a loader that is then dropped, and many from a second
 * loader. It collects garbage meanwhile, and reports whether the first loader was unloaded.
 */
public final class Redeploy extends HttpServlet {
  private static final long serialVersionUID = 1;
  private static final int MAX_COLLECTIONS = 20;
  private static final int MILLIS_PER_COLLECTION = 250;

  public static void main(String[] args) throws Exception {
    ReferenceQueue<ClassLoader> unloaded = new ReferenceQueue<>();
    final Reference<ClassLoader> first = new PhantomReference<>(deploy(1), unloaded);
    Thread traffic = new Thread(() -> deploy(Long.MAX_VALUE));
    traffic.setDaemon(true);
    traffic.start();
    Reference<?> gone = null;
    for (int i = 0; i < MAX_COLLECTIONS && gone == null; i++) {
      Thread.sleep(MILLIS_PER_COLLECTION);
      System.gc();
      gone = unloaded.remove(MILLIS_PER_COLLECTION);
    }
    Report.put("unloaded", gone == first ? 1 : 0);
  }

  private static ClassLoader deploy(long requests) {
    ClassLoader loader = new ClassLoader() {};
    HttpServletRequest request = imitate(HttpServletRequest.class, loader);
    HttpServletResponse response = imitate(HttpServletResponse.class, loader);
    Servlet servlet = new Redeploy();
    try {
      for (long i = 0; i < requests; i++) {
        servlet.service(request, response);
      }
    } catch (ServletException | IOException failure) {
      throw new IllegalStateException(failure);
    }
    return loader;
  }

  private static <T> T imitate(Class<T> type, ClassLoader loader) {
    Class<?>[] types = {type};
    return type.cast(Proxy.newProxyInstance(loader, types, (self, call, unused) -> answer(call)));
  }

  private static Object answer(Method method) {
    switch (method.getName()) {
      case "getDispatcherType":
        return DispatcherType.REQUEST;
      case "isAsyncStarted":
        return false;
      case "getStatus":
        return HttpServletResponse.SC_OK;
      case "getMethod":
        return "GET";
      case "getRequestURI":
        return "/page";
      default:
        return null;
    }
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response) {}
}
