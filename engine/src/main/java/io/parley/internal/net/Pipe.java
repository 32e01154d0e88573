package io.parley.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A connection's bytes, in the clear. Its methods block only if its socket does. */
interface Pipe {
  SocketChannel socket();

  /** Returns -1 at the end. */
  int read(ByteBuffer into) throws IOException;

  /** Takes what it can of the buffers, in order. */
  void write(ByteBuffer first, @Nullable ByteBuffer second) throws IOException;

  /** Advances its connect, and returns whether it can be written to. */
  default boolean isReady() {
    return true;
  }

  /** Whether it has taken bytes that the socket has not. Writing nothing sends them on. */
  default boolean holdsBytes() {
    return false;
  }

  default void close() {
    CloseHelper.quietClose(socket());
  }

  /** Without TLS. */
  record Plain(SocketChannel socket) implements Pipe {
    @Override
    public int read(ByteBuffer into) throws IOException {
      return socket.read(into);
    }

    @Override
    public void write(ByteBuffer first, @Nullable ByteBuffer second) throws IOException {
      if (second != null) {
        socket.write(new ByteBuffer[] {first, second});
      } else {
        socket.write(first);
      }
    }
  }
}
