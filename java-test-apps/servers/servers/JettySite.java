package servers;

import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import javax.servlet.Servlet;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/** A javax servlet on Jetty. */
public final class JettySite implements Main.Site {
  @Override
  public int start(InetSocketAddress address, Executor executor) throws Exception {
    return serve(address, new SiteServlet());
  }

  static int serve(InetSocketAddress address, Servlet servlet) throws Exception {
    ServletHolder holder = new ServletHolder(servlet);
    holder.setAsyncSupported(true);
    holder.setInitOrder(0);
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(holder, "/*");
    Server server = new Server(address);
    server.setHandler(context);
    server.start();
    return server.getURI().getPort();
  }
}
