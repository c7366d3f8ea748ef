package jvmprof.frameworks;

import java.net.URI;
import jvmprof.requests.Attachments;
import jvmprof.requests.EntryHook;
import jvmprof.requests.Framework;
import jvmprof.requests.Hook;
import jvmprof.requests.Member;
import jvmprof.requests.Request;
import jvmprof.requests.Visit;
import jvmprof.requests.Worker;

/**
 * The JDK's HttpServer. A request begins with its filter chain. Its response is complete when the
 * exchange is closed, or tells the server that all is written.
 */
public final class JdkHttpServer implements Framework {
  private static final Object[] TRACEPARENT = {"Traceparent"};
  private static final Member IMPLEMENTATION = Member.field("impl");
  private static final Member EVENT_EXCHANGE = Member.field("exchange");
  private static final Member METHOD = Member.method("getRequestMethod");
  private static final Member REQUEST_URI = Member.method("getRequestURI");
  private static final Member HEADERS = Member.method("getRequestHeaders");
  private static final Member FIRST_HEADER = Member.method("getFirst", "String");
  private static final Member STATUS = Member.method("getResponseCode");

  /** By the ExchangeImpl inside the HttpExchange. */
  private static final Attachments<Request> OPEN = new Attachments<>();

  private final Hook chain = new Chain();
  private final Hook close = new Close();
  private final Hook event = new WriteFinished();

  @Override
  public Hook hookFor(String className, String method, String descriptor) {
    switch (method) {
      case "doFilter":
        return chain;
      case "close":
        return className.endsWith("/ExchangeImpl") ? close : null;
      case "addEvent":
        return event;
      default:
        return null;
    }
  }

  /** An exchange that is closed without a response has failed. */
  private static void complete(Object exchange) throws ReflectiveOperationException {
    Request request = OPEN.remove(exchange);
    if (request != null) {
      int status = (Integer) STATUS.of(exchange);
      request.setHttpStatus(status);
      request.setOutcome(status < 0, false);
      request.completeResponse();
    }
  }

  /** Filter.Chain.doFilter. */
  private static final class Chain extends Hook {
    Chain() {
      super(0);
    }

    @Override
    protected Object enter(Object self, Object exchange, Object second, Object third)
        throws Exception {
      Worker worker = Worker.current();
      if (worker.find(this) != null || !IMPLEMENTATION.isIn(exchange)) {
        return null;
      }
      Object implementation = IMPLEMENTATION.of(exchange);
      Request request = OPEN.get(implementation);
      if (request == null && (request = worker.newRequest()) != null) {
        String path = ((URI) REQUEST_URI.of(exchange)).getRawPath();
        request.setTarget(worker, (String) METHOD.of(exchange), path);
        request.setTraceParent((String) FIRST_HEADER.call(HEADERS.of(exchange), TRACEPARENT));
        request.awaitResponse();
        OPEN.put(implementation, request);
      }
      Visit visit = worker.visit(this, request);
      if (visit != null) {
        visit.first = implementation;
      }
      return visit;
    }

    /** After an exception the server closes the connection. */
    @Override
    protected void exit(Object token, boolean hasThrown) throws Exception {
      Visit visit = (Visit) token;
      Object implementation = visit.first;
      visit.end(hasThrown);
      if (hasThrown) {
        complete(implementation);
      }
    }
  }

  /** ExchangeImpl.close. */
  private static final class Close extends Hook {
    @Override
    protected Object enter(Object exchange, Object first, Object second, Object third) {
      return exchange;
    }

    @Override
    protected void exit(Object exchange, boolean hasThrown) throws Exception {
      complete(exchange);
    }
  }

  /** ServerImpl.addEvent. The event that stops the server has no exchange. */
  private static final class WriteFinished extends EntryHook {
    WriteFinished() {
      super(0);
    }

    @Override
    protected void called(Object server, Object event, Object unused) throws Exception {
      Object exchange = EVENT_EXCHANGE.isIn(event) ? EVENT_EXCHANGE.of(event) : null;
      if (exchange != null) {
        complete(exchange);
      }
    }
  }
}
