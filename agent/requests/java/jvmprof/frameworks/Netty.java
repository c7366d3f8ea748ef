package jvmprof.frameworks;

import java.util.ArrayDeque;
import jvmprof.requests.Attachments;
import jvmprof.requests.EntryHook;
import jvmprof.requests.Framework;
import jvmprof.requests.Hook;
import jvmprof.requests.Member;
import jvmprof.requests.Request;
import jvmprof.requests.TypeTest;
import jvmprof.requests.Worker;

/**
 * HTTP/1.1 on Netty 4. A request begins when the decoder hands on its head, and its response is
 * complete when the last part reaches the encoder. Responses come in the order of their requests.
 */
public final class Netty implements Framework {
  private static final int MAX_PIPELINED_REQUESTS = 4096;
  private static final int SWITCHING_PROTOCOLS = 101;
  private static final int FIRST_FINAL_STATUS = 200;
  private static final Object[] TRACEPARENT = {"traceparent"};
  private static final TypeTest IS_HTTP = new TypeTest(".codec.http.HttpObject");
  private static final TypeTest IS_REQUEST = new TypeTest(".codec.http.HttpRequest");
  private static final TypeTest IS_RESPONSE = new TypeTest(".codec.http.HttpResponse");
  private static final TypeTest IS_LAST = new TypeTest(".codec.http.LastHttpContent");
  private static final TypeTest IS_DECODER = new TypeTest(".codec.http.HttpRequestDecoder");
  private static final TypeTest IS_CODEC = new TypeTest(".codec.http.HttpServerCodec");
  private static final Member HANDLER = Member.method("handler");
  private static final Member CHANNEL = Member.method("channel");
  private static final Member METHOD = Member.method("getMethod");
  private static final Member NAME = Member.method("name");
  private static final Member URI = Member.method("getUri");
  private static final Member HEADERS = Member.method("headers");
  private static final Member HEADER = Member.method("get", "String");
  private static final Member STATUS = Member.method("getStatus");
  private static final Member CODE = Member.method("code");

  /** By channel. */
  private static final Attachments<Connection> CONNECTIONS = new Attachments<>();

  private final Hook read = new Read();
  private final Hook encode = new Encode();
  private final Hook inactive = new Inactive();

  @Override
  public Hook hookFor(String className, String method, String descriptor) {
    if (method.equals("fireChannelRead")) {
      return read;
    }
    if (method.equals("channelInactive") && className.endsWith("$HeadContext")) {
      return inactive;
    }
    return method.equals("encode") && descriptor.endsWith("Ljava/util/List;)V") ? encode : null;
  }

  /** Only the channel's event loop touches it. */
  private static final class Connection {
    final ArrayDeque<Request> unanswered = new ArrayDeque<>(1);

    /** Whether the oldest request has the head of its response, and not a "100 Continue". */
    boolean isAnswering;

    /** Responses between two recordings go unseen, so the queue would be out of step. */
    boolean isStale() {
      return !unanswered.isEmpty() && !unanswered.peek().isOfThisRecording();
    }
  }

  /** ChannelHandlerContext.fireChannelRead, which every message passes at every handler. */
  private static final class Read extends Hook {
    Read() {
      super(0);
    }

    @Override
    protected Object enter(Object context, Object message, Object second, Object third)
        throws Exception {
      Worker worker = IS_HTTP.matches(message) ? Worker.current() : null;
      if (worker == null || worker.find(this) != null) {
        return null;
      }
      Object handler = HANDLER.of(context);
      if (!IS_CODEC.matches(handler) && !IS_DECODER.matches(handler)) {
        return null;
      }
      Object channel = CHANNEL.of(context);
      Connection connection = CONNECTIONS.get(channel);
      if (!IS_REQUEST.matches(message)) {
        return connection != null ? worker.visit(this, connection.unanswered.peekLast()) : null;
      }
      if (connection == null || connection.isStale()) {
        connection = new Connection();
        CONNECTIONS.put(channel, connection);
      }
      return worker.visit(this, begin(worker, connection, message));
    }

    private static Request begin(Worker worker, Connection connection, Object head)
        throws ReflectiveOperationException {
      boolean hasRoom = connection.unanswered.size() < MAX_PIPELINED_REQUESTS;
      Request request = hasRoom ? worker.newRequest() : null;
      if (request != null) {
        request.setTarget(worker, (String) NAME.of(METHOD.of(head)), (String) URI.of(head));
        request.setTraceParent((String) HEADER.call(HEADERS.of(head), TRACEPARENT));
        request.awaitResponse();
        connection.unanswered.add(request);
      }
      return request;
    }
  }

  /** HttpObjectEncoder.encode. */
  private static final class Encode extends EntryHook {
    Encode() {
      super(0, 1);
    }

    @Override
    protected void called(Object encoder, Object context, Object message) throws Exception {
      boolean isHead = IS_RESPONSE.matches(message);
      boolean isLast = IS_LAST.matches(message);
      Connection connection = isHead || isLast ? CONNECTIONS.get(CHANNEL.of(context)) : null;
      if (connection == null || connection.unanswered.isEmpty()) {
        return;
      }
      if (isHead) {
        int status = (Integer) CODE.of(STATUS.of(message));
        connection.isAnswering = status >= FIRST_FINAL_STATUS || status == SWITCHING_PROTOCOLS;
        connection.unanswered.peek().setHttpStatus(status);
      }
      if (isLast && connection.isAnswering) {
        connection.isAnswering = false;
        connection.unanswered.poll().completeResponse();
      }
    }
  }

  /** The connection has closed. A request that got no response at all has failed. */
  private static final class Inactive extends EntryHook {
    Inactive() {
      super(0);
    }

    @Override
    protected void called(Object head, Object context, Object unused) throws Exception {
      Connection connection = CONNECTIONS.remove(CHANNEL.of(context));
      while (connection != null && !connection.unanswered.isEmpty()) {
        Request request = connection.unanswered.poll();
        request.setOutcome(!connection.isAnswering, false);
        request.completeResponse();
        connection.isAnswering = false;
      }
    }
  }
}
