package jvmprof.frameworks;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import jvmprof.requests.Attachments;
import jvmprof.requests.Framework;
import jvmprof.requests.Hook;
import jvmprof.requests.Member;
import jvmprof.requests.Request;
import jvmprof.requests.TypeTest;
import jvmprof.requests.Visit;
import jvmprof.requests.Worker;

/**
 * Servlets, javax and jakarta alike. A request begins at the outermost of Jetty's handlers, a
 * filter chain and HttpServlet.service. All else goes through the servlet API, from version 3.0.
 */
public final class Servlets implements Framework {
  /** The owner of every visit to a servlet request. */
  static final Object OWNER = new Object();

  private static final Object[] TRACEPARENT = {"traceparent"};
  private static final TypeTest IS_HTTP = new TypeTest(".servlet.http.HttpServletRequest");
  private static final TypeTest IS_WRAPPER = new TypeTest(".servlet.ServletRequestWrapper");
  private static final Member WRAPPED = Member.method("getRequest");
  private static final Member DISPATCHER_TYPE = Member.method("getDispatcherType");
  private static final Member METHOD = Member.method("getMethod");
  private static final Member URI = Member.method("getRequestURI");
  private static final Member HEADER = Member.method("getHeader", "String");
  private static final Member STATUS = Member.method("getStatus");
  private static final Member IS_ASYNC = Member.method("isAsyncStarted");
  private static final Member ASYNC_CONTEXT = Member.method("getAsyncContext");
  private static final Member ADD_LISTENER = Member.method("addListener", "AsyncListener");

  /** By the container's own request object. */
  private static final Attachments<Request> ASYNCHRONOUS = new Attachments<>();

  /** By the number of parameters before the request and the response. */
  private final Hook[] dispatches = {new Dispatch(0, 1), new Dispatch(1, 2), new Dispatch(2, 3)};

  @Override
  public Hook hookFor(String className, String method, String descriptor) {
    boolean isEntry =
        method.equals("handle") || method.equals("doFilter") || method.equals("service");
    // HttpServlet's protected service is for subclasses, and is called by the public one.
    String ending = method.equals("service") ? "/ServletResponse;)V" : "ServletResponse;)V";
    int before = descriptor.split(";").length - 3;
    boolean fits = descriptor.endsWith(ending) && before >= 0 && before < dispatches.length;
    return isEntry && fits ? dispatches[before] : null;
  }

  private static Object unwrap(Object servletRequest) throws ReflectiveOperationException {
    Object inner = servletRequest;
    while (IS_WRAPPER.matches(inner)) {
      inner = WRAPPED.of(inner);
    }
    return inner;
  }

  /** One pass of a request through the container. */
  private static final class Dispatch extends Hook {
    Dispatch(int requestParameter, int responseParameter) {
      super(requestParameter, responseParameter);
    }

    @Override
    protected Object enter(Object self, Object servletRequest, Object response, Object third)
        throws Exception {
      Worker worker = Worker.current();
      if (worker.find(OWNER) != null || !IS_HTTP.matches(servletRequest)) {
        return null;
      }
      Enum<?> type = (Enum<?>) DISPATCHER_TYPE.of(servletRequest);
      if (type == null || !type.name().equals("REQUEST") || (Boolean) IS_ASYNC.of(servletRequest)) {
        return worker.visit(OWNER, ASYNCHRONOUS.get(unwrap(servletRequest)));
      }
      Request request = worker.newRequest();
      if (request == null) {
        return null;
      }
      request.setTarget(
          worker, String.valueOf(METHOD.of(servletRequest)), (String) URI.of(servletRequest));
      request.setTraceParent((String) HEADER.call(servletRequest, TRACEPARENT));
      Visit visit = worker.visit(OWNER, request);
      visit.first = servletRequest;
      visit.second = response;
      return visit;
    }

    /** Only the first pass has `first`. After it, the listener sees to the end. */
    @Override
    protected void exit(Object token, boolean hasThrown) throws Exception {
      Visit visit = (Visit) token;
      visit.stop();
      try {
        if (visit.first != null && (Boolean) IS_ASYNC.of(visit.first)) {
          new Listener(visit.request(), unwrap(visit.first), visit.second)
              .start(ASYNC_CONTEXT.of(visit.first));
        } else if (visit.first != null) {
          visit.request().setHttpStatus((Integer) STATUS.of(visit.second));
        }
      } finally {
        visit.end(hasThrown);
      }
    }
  }

  /** An AsyncListener. The container calls none before the pass that added it has returned. */
  private static final class Listener implements InvocationHandler {
    private final Request request;
    private final Object servletRequest;
    private final Object response;

    Listener(Request request, Object servletRequest, Object response) {
      this.request = request;
      this.servletRequest = servletRequest;
      this.response = response;
    }

    void start(Object context) throws ReflectiveOperationException {
      Class<?>[] type = {ADD_LISTENER.parameterType(context)};
      Object proxy = Proxy.newProxyInstance(type[0].getClassLoader(), type, this);
      ADD_LISTENER.call(context, new Object[] {proxy});
      request.awaitResponse();
      ASYNCHRONOUS.put(servletRequest, request);
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      switch (method.getName()) {
        case "equals":
          return proxy == arguments[0];
        case "hashCode":
          return hashCode();
        case "toString":
          return "jvmprof's listener";
        default:
          hear(proxy, method.getName(), arguments[0]);
          return null;
      }
    }

    private void hear(Object proxy, String call, Object event) {
      try {
        if (call.equals("onStartAsync")) {
          ADD_LISTENER.call(ASYNC_CONTEXT.of(event), new Object[] {proxy});
        } else if (call.equals("onComplete")) {
          ASYNCHRONOUS.remove(servletRequest);
          request.setHttpStatus((Integer) STATUS.of(response));
          request.completeResponse();
        }
      } catch (ReflectiveOperationException | RuntimeException failure) {
        Hook.reportFailure(getClass(), failure);
      }
    }
  }
}
