package servers;

import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import javax.servlet.http.HttpServletResponse;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.context.support.StaticWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Spring MVC on Jetty, with routes that no rule could guess from their paths. */
public final class SpringSite implements Main.Site {
  /** The routes. */
  @Controller
  public static final class Routes {
    @RequestMapping("/customers/{name}/orders")
    public void orders(HttpServletResponse response) throws Exception {
      Endpoints.serve("/orders", response::setStatus);
    }

    @RequestMapping("/customers/{name}")
    public void customer(HttpServletResponse response) throws Exception {
      Endpoints.serve("/", response::setStatus);
    }
  }

  @Override
  public int start(InetSocketAddress address, Executor executor) throws Exception {
    StaticWebApplicationContext context = new StaticWebApplicationContext();
    context.registerSingleton("routes", Routes.class);
    context.registerSingleton("mapping", RequestMappingHandlerMapping.class);
    context.registerSingleton("adapter", RequestMappingHandlerAdapter.class);
    return JettySite.serve(address, new DispatcherServlet(context));
  }
}
