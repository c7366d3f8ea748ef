package servers;

import javax.servlet.AsyncContext;
import javax.servlet.DispatcherType;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/** The build also compiles it for jakarta.servlet. */
public final class SiteServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  /** An asynchronous failure is dispatched again, and goes asynchronous a second time. */
  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    String path = request.getPathInfo();
    AsyncContext context = Endpoints.isAsynchronous(path) ? request.startAsync() : null;
    boolean isFirstPass = request.getDispatcherType() == DispatcherType.REQUEST;
    try {
      Endpoints.serve(
          path,
          status -> {
            if (context != null && status != Endpoints.OK && isFirstPass) {
              context.dispatch();
              return;
            }
            response.setStatus(status);
            if (context != null) {
              context.complete();
            }
          });
    } catch (Exception failure) {
      throw new ServletException(failure);
    }
  }
}
