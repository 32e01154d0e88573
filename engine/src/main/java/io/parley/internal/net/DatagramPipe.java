package io.parley.internal.net;

import io.parley.internal.aeron.UdpStream;
import io.parley.internal.link.LinkException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Bytes over Aeron UDP. Its socket is the idle connection that the handshake left. */
record DatagramPipe(SocketChannel socket, UdpStream stream) implements Pipe {
  @Override
  public int read(ByteBuffer into) throws IOException {
    try {
      return stream.read(into);
    } catch (LinkException broken) {
      throw new IOException(broken.getMessage(), broken);
    }
  }

  @Override
  public void write(ByteBuffer first, @Nullable ByteBuffer second) throws IOException {
    try {
      stream.write(first);
      if (second != null && !first.hasRemaining()) {
        stream.write(second);
      }
      stream.push();
    } catch (LinkException broken) {
      throw new IOException(broken.getMessage(), broken);
    }
  }

  @Override
  public boolean isReady() {
    return stream.finishConnect();
  }

  @Override
  public boolean holdsBytes() {
    return stream.holdsBytes();
  }

  @Override
  public void close() {
    stream.close();
    Pipe.super.close();
  }
}
