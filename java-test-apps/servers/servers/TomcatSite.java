package servers;

import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import org.apache.catalina.Wrapper;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** A jakarta servlet on Tomcat. */
public final class TomcatSite implements Main.Site {
  @Override
  public int start(InetSocketAddress address, Executor executor) throws Exception {
    Tomcat tomcat = new Tomcat();
    tomcat.setPort(0);
    Connector connector = tomcat.getConnector();
    connector.setProperty("address", address.getAddress().getHostAddress());
    connector.getProtocolHandler().setExecutor(executor);
    Wrapper servlet = Tomcat.addServlet(tomcat.addContext("", null), "site", new SiteServlet());
    servlet.setAsyncSupported(true);
    servlet.addMapping("/*");
    tomcat.start();
    return connector.getLocalPort();
  }
}
