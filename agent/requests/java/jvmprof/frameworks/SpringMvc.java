package jvmprof.frameworks;

import jvmprof.requests.Framework;
import jvmprof.requests.Hook;
import jvmprof.requests.Member;
import jvmprof.requests.Visit;
import jvmprof.requests.Worker;

/** Names a servlet request by its route, as soon as Spring MVC has found its handler. */
public final class SpringMvc extends Hook implements Framework {
  private static final Object[] ROUTE = {
    "org.springframework.web.servlet.HandlerMapping.bestMatchingPattern"
  };
  private static final Member ATTRIBUTE = Member.method("getAttribute", "String");
  private static final Member SERVLET_CONTEXT = Member.method("getServletContext");
  private static final Member CONTEXT_PATH = Member.method("getContextPath");

  public SpringMvc() {
    super(0);
  }

  @Override
  public Hook hookFor(String className, String method, String descriptor) {
    return method.equals("getHandler") && descriptor.contains("/HttpServletRequest;") ? this : null;
  }

  @Override
  protected Object enter(Object self, Object servletRequest, Object second, Object third) {
    return servletRequest;
  }

  /** The request's own context path is as the client spelt it, perhaps with parameters. */
  @Override
  protected void exit(Object servletRequest, boolean hasThrown) throws Exception {
    Worker worker = Worker.current();
    Visit visit = worker.find(Servlets.OWNER);
    Object route = visit != null ? ATTRIBUTE.call(servletRequest, ROUTE) : null;
    if (route != null) {
      String prefix = (String) CONTEXT_PATH.of(SERVLET_CONTEXT.of(servletRequest));
      visit.request().setRoute(worker, prefix, route.toString());
    }
  }
}
