package io.parley.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Uses one end of a link as a channel does, and keeps the bytes of every frame in and out. */
final class LinkEnd implements Link.Reader {
  final Link link;
  final List<ByteBuffer> sent = new ArrayList<>();
  final List<ByteBuffer> received = new ArrayList<>();
  final List<Assembly> assemblies = new ArrayList<>();

  /** Null to have every frame whole. */
  Assembly.Place place;

  private final Queue<Frame> queue = new ArrayDeque<>();

  LinkEnd(Link link) {
    this.link = link;
  }

  static ByteBuffer bytesOf(Frame frame) {
    var bytes = new byte[frame.bytes()];
    frame.copyTo(MemorySegment.ofArray(bytes), 0);
    return ByteBuffer.wrap(bytes);
  }

  void enqueue(Frame frame) {
    queue.add(frame);
  }

  boolean isFlushed() {
    return queue.isEmpty();
  }

  /** Offers the oldest frame once, and returns how much the link took. */
  int write() throws LinkException {
    Frame frame = queue.peek();
    if (frame == null || !link.write(frame)) {
      return 0;
    }
    sent.add(bytesOf(queue.remove()));
    return frame.bytes();
  }

  int read() throws LinkException {
    int before = received.size();
    int frames = link.read(this);
    assertThat(frames).as("frames that read reports").isEqualTo(received.size() - before);
    return frames;
  }

  @Override
  public void onFrame(MemorySegment memory, long offset, int bytes) {
    received.add(ByteBuffer.wrap(memory.asSlice(offset, bytes).toArray(JAVA_BYTE)));
  }

  @Override
  public Link.Remainder onFrameStart(
      MemorySegment memory, long offset, int arrivedBytes, int frameBytes) {
    if (place == null) {
      return null;
    }
    var assembly = new Assembly(frameBytes, place, received::add);
    assembly.take(memory, offset, arrivedBytes);
    assemblies.add(assembly);
    return assembly;
  }
}
