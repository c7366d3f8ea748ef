package servers;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.Executor;

/** HTTP/1.1 on Netty. An exception closes the connection. */
public final class NettySite extends ChannelInitializer<Channel> implements Main.Site {
  /** So many that no connection waits for another, as the handler blocks. */
  private static final int EVENT_LOOPS = 64;

  private static final int MAX_BODY_BYTES = 1 << 16;

  @Override
  public int start(InetSocketAddress address, Executor executor) throws InterruptedException {
    ServerBootstrap server =
        new ServerBootstrap()
            .group(new NioEventLoopGroup(EVENT_LOOPS))
            .channel(NioServerSocketChannel.class)
            .childHandler(this);
    return ((InetSocketAddress) server.bind(address).sync().channel().localAddress()).getPort();
  }

  @Override
  protected void initChannel(Channel channel) {
    channel
        .pipeline()
        .addLast(new HttpServerCodec(), new HttpObjectAggregator(MAX_BODY_BYTES), new Handler());
  }

  private static final class Handler extends SimpleChannelInboundHandler<FullHttpRequest> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request)
        throws Exception {
      Endpoints.serve(URI.create(request.uri()).getPath(), status -> reply(context, status));
    }

    private static void reply(ChannelHandlerContext context, int status) {
      HttpResponse head =
          new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status));
      HttpUtil.setContentLength(head, 0);
      context.write(head);
      context.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      context.close();
    }
  }
}
