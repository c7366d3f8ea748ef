package jvmprof.frameworks;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import jvmprof.requests.Attachments;
import jvmprof.requests.EntryHook;
import jvmprof.requests.Framework;
import jvmprof.requests.Hook;
import jvmprof.requests.Member;
import jvmprof.requests.Request;
import jvmprof.requests.Worker;

/**
 * A gRPC server, on any transport. A call begins when its stream is created, and is complete when
 * the stream is closed. In between, each callback into the application is a visit.
 */
public final class Grpc implements Framework {
  /** The statuses that are the server's fault, as OpenTelemetry has them. */
  private static final List<String> SERVER_FAULTS =
      Arrays.asList(
          "UNKNOWN", "DEADLINE_EXCEEDED", "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS");

  private static final Object OWNER = new Object();
  private static final Member CALL = Member.field("call");
  private static final Member STREAM = Member.field("stream");
  private static final Member CODE = Member.method("getCode");
  private static final Member HEADER = Member.method("get", "Metadata$Key");
  private static final ClassValue<Object[]> TRACEPARENT = new TraceParentKey();

  /** By ServerStream. */
  private static final Attachments<Request> OPEN = new Attachments<>();

  private final Hook created = new Created();
  private final Hook callback = new Callback();
  private final Hook startCall = new Callback(0);
  private final Hook startWrappedCall = new Callback(1);
  private final Hook close = new Close();

  @Override
  public Hook hookFor(String className, String method, String descriptor) {
    boolean isCallListener = className.endsWith("$ServerStreamListenerImpl");
    switch (method) {
      case "streamCreated":
        return created;
      case "startCall":
        return startCall;
      case "startWrappedCall":
        return descriptor.contains("$ServerCallParameters;") ? startWrappedCall : null;
      case "messagesAvailable":
      case "halfClosed":
      case "onReady":
        return isCallListener ? callback : null;
      case "close":
      case "closed":
        return !isCallListener && descriptor.contains("/Status;") ? close : null;
      default:
        return null;
    }
  }

  /** The stream of a call, of one of its listeners, or of itself. */
  private static Object streamOf(Object object) throws ReflectiveOperationException {
    Object call = CALL.isIn(object) ? CALL.of(object) : object;
    return STREAM.isIn(call) ? STREAM.of(call) : call;
  }

  /** ServerTransportListener.streamCreated(stream, method, headers). */
  private static final class Created extends Hook {
    Created() {
      super(0, 1, 2);
    }

    @Override
    protected Object enter(Object self, Object stream, Object method, Object headers)
        throws Exception {
      Worker worker = Worker.current();
      Request request = worker.newRequest();
      if (request == null) {
        return null;
      }
      request.setTarget(worker, null, (String) method);
      request.setTraceParent((String) HEADER.call(headers, TRACEPARENT.get(headers.getClass())));
      request.awaitResponse();
      OPEN.put(stream, request);
      return worker.visit(OWNER, request);
    }
  }

  /** A call into the application, which leads to the stream through `this` or a parameter. */
  private static final class Callback extends Hook {
    Callback(int... parameters) {
      super(parameters);
    }

    @Override
    protected Object enter(Object self, Object first, Object second, Object third)
        throws Exception {
      Worker worker = Worker.current();
      Request request = OPEN.get(streamOf(first != null ? first : self));
      return request != worker.request() ? worker.visit(OWNER, request) : null;
    }
  }

  /** The application or the server closes the call, or the client cancels it. */
  private static final class Close extends EntryHook {
    Close() {
      super(0);
    }

    @Override
    protected void called(Object self, Object status, Object unused) throws Exception {
      Request request = OPEN.remove(streamOf(self));
      if (request != null) {
        String code = ((Enum<?>) CODE.of(status)).name();
        request.setOutcome(SERVER_FAULTS.contains(code), code.equals("UNIMPLEMENTED"));
        request.completeResponse();
      }
    }
  }

  /** For a Metadata class, the arguments of get: Metadata.Key.of("traceparent", as ASCII). */
  private static final class TraceParentKey extends ClassValue<Object[]> {
    @Override
    protected Object[] computeValue(Class<?> metadata) {
      try {
        Field ascii = metadata.getField("ASCII_STRING_MARSHALLER");
        Class<?> key = Class.forName(metadata.getName() + "$Key", true, metadata.getClassLoader());
        Method of = key.getMethod("of", String.class, ascii.getType());
        return new Object[] {of.invoke(null, "traceparent", ascii.get(null))};
      } catch (ReflectiveOperationException failure) {
        throw new IllegalStateException(failure);
      }
    }
  }
}
