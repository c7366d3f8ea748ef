package servers;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** gRPC over Netty, with its client. The method "shop.Site/orders" serves the path "/orders". */
public final class GrpcSite implements Main.Site, MethodDescriptor.Marshaller<String> {
  private static final int CLIENTS = 8;
  private static final String SERVICE = "shop.Site";
  private static final String[] PATHS = {
    "/orders", "/later", "/later-unavailable", "/unavailable", "/throw", "/missing"
  };

  private final Executor clients = Executors.newFixedThreadPool(CLIENTS);
  private Channel channel;

  @Override
  public int start(InetSocketAddress address, Executor executor) throws IOException {
    ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(SERVICE);
    for (String path : PATHS) {
      service.addMethod(
          method(path), ServerCalls.asyncUnaryCall((request, observer) -> serve(path, observer)));
    }
    Server server =
        NettyServerBuilder.forAddress(address)
            .executor(executor)
            .addService(service.build())
            .build()
            .start();
    InetSocketAddress bound = new InetSocketAddress(address.getAddress(), server.getPort());
    channel = NettyChannelBuilder.forAddress(bound).usePlaintext().build();
    return server.getPort();
  }

  /** Makes the call "PATH TRACEPARENT", in the background, and prints its status. */
  @Override
  public void obey(String line) {
    clients.execute(() -> call(line.split(" ")));
  }

  private void call(String[] words) {
    Metadata headers = new Metadata();
    headers.put(Metadata.Key.of("traceparent", Metadata.ASCII_STRING_MARSHALLER), words[1]);
    Channel traced =
        ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
    Status status = Status.OK;
    try {
      ClientCalls.blockingUnaryCall(traced, method(words[0]), CallOptions.DEFAULT, "");
    } catch (StatusRuntimeException failure) {
      status = failure.getStatus();
    }
    System.out.println("called " + words[0] + " " + status.getCode());
  }

  private static void serve(String path, StreamObserver<String> observer) {
    try {
      Endpoints.serve(path, status -> reply(observer, status));
    } catch (Exception failure) {
      throw new IllegalStateException(failure);
    }
  }

  private static void reply(StreamObserver<String> observer, int status) {
    if (status == Endpoints.OK) {
      observer.onNext("");
      observer.onCompleted();
    } else {
      Status failure = status == Endpoints.NOT_FOUND ? Status.NOT_FOUND : Status.UNAVAILABLE;
      observer.onError(failure.asException());
    }
  }

  private MethodDescriptor<String, String> method(String path) {
    return MethodDescriptor.newBuilder(this, this)
        .setType(MethodDescriptor.MethodType.UNARY)
        .setFullMethodName(SERVICE + path)
        .build();
  }

  @Override
  public InputStream stream(String message) {
    return new ByteArrayInputStream(new byte[0]);
  }

  @Override
  public String parse(InputStream stream) {
    return "";
  }
}
