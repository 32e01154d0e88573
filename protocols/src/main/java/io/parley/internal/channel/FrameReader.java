package io.parley.internal.channel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.parley.internal.link.Link;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the frames that a link delivers. It takes those that are about the channel itself, and
 * passes the rest to the channel's listener.
 */
final class FrameReader implements Link.Reader {
  /** A peer sends one greeting, then any other frames, and last a goodbye. */
  private enum Position {
    BEFORE_HELLO,
    AFTER_HELLO,
    AFTER_GOODBYE,
    STOPPED
  }

  private final Channel channel;
  private final Channel.Listener listener;
  private final Header header = new Header();
  private Position position = Position.BEFORE_HELLO;

  FrameReader(Channel channel) {
    this.channel = channel;
    this.listener = channel.listener;
  }

  boolean isOpen() {
    return position == Position.AFTER_HELLO || position == Position.BEFORE_HELLO;
  }

  boolean hasReadGoodbye() {
    return position == Position.AFTER_GOODBYE;
  }

  /** Nothing that is still in the link is believed. */
  void stop() {
    position = isOpen() ? Position.STOPPED : position;
  }

  @Override
  public void onFrame(MemorySegment memory, long offset, int bytes) {
    if (!isOpen()) {
      return;
    }
    try {
      int headerBytes = header.decode(memory, offset, bytes);
      if (position == Position.AFTER_HELLO && !header.kind.isAboutTheChannel()) {
        listener.onFrame(header, memory, offset + headerBytes, bytes - headerBytes);
      } else {
        onOwnFrame(memory.asSlice(offset + headerBytes, bytes - headerBytes));
      }
    } catch (MalformedFrameException malformed) {
      channel.reject(String.valueOf(malformed.getMessage()));
    } catch (RuntimeException | Error bug) {
      // Aeron would swallow it.
      channel.channels.supervisor.crash(bug);
    }
  }

  @Override
  public Link.@Nullable Remainder onFrameStart(
      MemorySegment memory, long offset, int arrivedBytes, int frameBytes) {
    try {
      int headerBytes = header.decode(memory, offset, frameBytes);
      Link.Remainder rest =
          position == Position.AFTER_HELLO
              ? listener.onFrameStart(header, frameBytes - headerBytes)
              : null;
      if (rest != null) {
        rest.take(memory, offset + headerBytes, arrivedBytes - headerBytes);
      }
      return rest;
    } catch (MalformedFrameException _) {
      return null; // It is judged when it is whole.
    }
  }

  @Override
  public boolean wantsPause() {
    return listener.wantsPause();
  }

  private void onOwnFrame(MemorySegment payload) throws MalformedFrameException {
    if (header.kind == FrameKind.BYE) {
      position = Position.AFTER_GOODBYE;
      channel.tell(new ChannelActor.Goodbye());
    } else if (header.kind == FrameKind.CREDIT && position == Position.AFTER_HELLO) {
      channel.credit.returned(header.total);
    } else if (header.kind == FrameKind.HELLO && position == Position.BEFORE_HELLO) {
      onHello(payload);
    } else {
      throw new MalformedFrameException(
          "a " + header.kind + " frame breaks the rule of one greeting, first");
    }
  }

  private void onHello(MemorySegment addresses) throws MalformedFrameException {
    if (header.tag != Header.WIRE_VERSION) {
      throw new MalformedFrameException("it " + Header.contrastVersion(header.tag));
    }
    position = Position.AFTER_HELLO;
    channel.credit.peerDeclares(header.total);
    channel.routes.learnAddresses(
        addresses.toArray(JAVA_BYTE),
        backend -> channel.channels.transport.allows(channel.peer, backend));
  }
}
