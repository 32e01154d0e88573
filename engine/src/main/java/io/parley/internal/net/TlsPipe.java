package io.parley.internal.net;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A pipe under TLS. */
final class TlsPipe implements Pipe {
  /** With all but one of them free, there is room for a piece of a {@link DatagramPipe}. */
  private static final int RECORDS = 4;

  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  private final SSLEngine engine;
  private final int recordBytes;

  /** Each is kept ready to be read from. */
  private final ByteBuffer arrived;

  private final ByteBuffer leaving;
  private final ByteBuffer opened;

  /** What carries the records. */
  private Pipe carrier;

  TlsPipe(SocketChannel socket, SSLEngine engine) {
    this.carrier = new Pipe.Plain(socket);
    this.engine = engine;
    this.recordBytes = engine.getSession().getPacketBufferSize();
    this.arrived = ByteBuffer.allocate(RECORDS * recordBytes).flip();
    this.leaving = ByteBuffer.allocate(RECORDS * recordBytes).flip();
    this.opened = ByteBuffer.allocate(2 * recordBytes).flip();
  }

  /** On a socket that blocks. */
  SSLSession handshake() throws IOException {
    engine.beginHandshake();
    for (answerEngine();
        engine.getHandshakeStatus() != SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING; ) {
      if (!openRecord() && fill() < 0) {
        throw new EOFException("it closed the connection during the TLS handshake");
      }
    }
    return engine.getSession();
  }

  @Override
  public SocketChannel socket() {
    return carrier.socket();
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    int start = into.position();
    while (into.hasRemaining()) {
      if (opened.hasRemaining()) {
        int bytes = Math.min(opened.remaining(), into.remaining());
        into.put(opened.slice(opened.position(), bytes));
        opened.position(opened.position() + bytes);
      } else if (!openRecord()) {
        int filled = into.position() > start ? 0 : fill();
        if (filled <= 0) {
          return into.position() > start ? into.position() - start : filled;
        }
      }
    }
    return into.position() - start;
  }

  @Override
  public void write(ByteBuffer first, @Nullable ByteBuffer second) throws IOException {
    ByteBuffer[] sources = {first, second == null ? NOTHING : second};
    do {
      while ((first.hasRemaining() || sources[1].hasRemaining())
          && leaving.capacity() - leaving.remaining() >= recordBytes) {
        seal(sources);
      }
      carrier.write(leaving, null);
    } while (!leaving.hasRemaining() && (first.hasRemaining() || sources[1].hasRemaining()));
  }

  @Override
  public boolean holdsBytes() {
    return leaving.hasRemaining() || carrier.holdsBytes();
  }

  @Override
  public boolean isReady() {
    return carrier.isReady();
  }

  @Override
  public void close() {
    carrier.close();
  }

  /** Further records travel another way, at both ends, once the handshakes have been read. */
  TlsPipe moveTo(Pipe other) {
    carrier = other;
    return this;
  }

  private int fill() throws IOException {
    try {
      return engine.isInboundDone() ? -1 : carrier.read(arrived.compact());
    } finally {
      if (!engine.isInboundDone()) {
        arrived.flip();
      }
    }
  }

  /** Returns false if no whole record has arrived. */
  private boolean openRecord() throws IOException {
    SSLEngineResult result;
    try {
      result = engine.unwrap(arrived, opened.compact());
    } finally {
      opened.flip();
    }
    answerEngine();
    return result.bytesConsumed() > 0;
  }

  private void seal(ByteBuffer[] sources) throws IOException {
    try {
      if (engine.wrap(sources, leaving.compact()).getStatus() != SSLEngineResult.Status.OK) {
        throw new SSLException("TLS has ended");
      }
    } finally {
      leaving.flip();
    }
  }

  /** Does what the handshake, or a later change of keys, needs from this side. */
  private void answerEngine() throws IOException {
    while (!engine.isInboundDone()) {
      SSLEngineResult.HandshakeStatus status = engine.getHandshakeStatus();
      if (status == SSLEngineResult.HandshakeStatus.NEED_TASK) {
        engine.getDelegatedTask().run();
      } else if (status == SSLEngineResult.HandshakeStatus.NEED_WRAP
          && leaving.capacity() - leaving.remaining() >= recordBytes) {
        seal(new ByteBuffer[] {NOTHING});
        carrier.write(leaving, null);
      } else {
        return;
      }
    }
  }
}
