package io.parley.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** One end of a link. A script decides whether it takes each frame. */
final class ScriptedLink implements Link {
  /** The payload size at which data is cut. */
  static final int P = 1000;

  /** Answers a write. */
  @FunctionalInterface
  interface Script {
    Script TAKE_ALL = _ -> true;

    boolean takes(Frame frame) throws LinkException;
  }

  /** Answers a question about the connect. */
  @FunctionalInterface
  interface Connect {
    boolean isFinished() throws LinkException;
  }

  record Packet(FrameKind kind, int payloadBytes) {}

  Script script = Script.TAKE_ALL;
  Connect connect = () -> true;
  int timesClosed;
  int maxPayloadBytes = P;

  /** Passes on a frame in halves where the reader agrees. */
  boolean actsAsSocket;

  /** The whole frames that this end has written. */
  final List<Packet> written = new ArrayList<>();

  private final Queue<MemorySegment> incoming;
  private final Queue<MemorySegment> outgoing;
  private boolean connected;
  private Remainder remainder;
  private MemorySegment secondHalf;

  ScriptedLink(Queue<MemorySegment> incoming, Queue<MemorySegment> outgoing) {
    this.incoming = incoming;
    this.outgoing = outgoing;
  }

  /** The payload sizes of the frames of these kinds that were written. */
  List<Integer> payloads(FrameKind... kinds) {
    return written.stream()
        .filter(packet -> List.of(kinds).contains(packet.kind))
        .map(Packet::payloadBytes)
        .toList();
  }

  boolean hasIncoming() {
    return !incoming.isEmpty();
  }

  @Override
  public boolean finishConnect() throws LinkException {
    connected = connected || connect.isFinished();
    return connected;
  }

  @Override
  public int maxPayloadBytes() {
    return maxPayloadBytes;
  }

  @Override
  public int busyPieceBytes(long messageBytes) {
    return maxPayloadBytes;
  }

  boolean isInsideAFrame() {
    return remainder != null;
  }

  @Override
  public boolean write(Frame frame) throws LinkException {
    assertThat(connected && timesClosed == 0).as("written only while open").isTrue();
    if (!script.takes(frame)) {
      return false;
    }
    deliver(frame);
    return true;
  }

  void deliver(Frame frame) {
    MemorySegment bytes = MemorySegment.ofArray(new byte[frame.bytes()]);
    frame.copyTo(bytes, 0);
    written.add(new Packet(frame.kind, frame.payloadBytes()));
    outgoing.add(bytes);
  }

  /** One frame at a time, so that a test can look between any two. */
  @Override
  public int read(Reader reader) {
    if (remainder != null) {
      finishFrame();
      return 1;
    }
    MemorySegment frame = incoming.poll();
    if (frame == null) {
      return 0;
    }
    int bytes = (int) frame.byteSize();
    if (actsAsSocket && bytes / 2 >= Header.MAX_BYTES) {
      remainder = reader.onFrameStart(frame, 0, bytes / 2, bytes);
      secondHalf = frame.asSlice(bytes / 2);
      if (remainder != null) {
        return 0;
      }
    }
    reader.onFrame(frame, 0, bytes);
    frame.fill((byte) -1);
    return 1;
  }

  private void finishFrame() {
    int bytes = (int) secondHalf.byteSize();
    assertThat(remainder.missingBytes()).isEqualTo(bytes);
    MemorySegment place = remainder.place();
    if (place != null && place.scope().isAlive()) {
      place.copyFrom(secondHalf);
      remainder.placed(bytes);
    } else {
      remainder.take(secondHalf, 0, bytes);
    }
    assertThat(remainder.missingBytes()).isZero();
    remainder = null;
  }

  @Override
  public void close() {
    timesClosed++;
  }
}
