package io.parley.internal.aeron;

import static io.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static java.util.Objects.requireNonNull;

import io.aeron.Aeron;
import io.aeron.CncFileDescriptor;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.exceptions.AeronException;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import java.nio.file.Files;
import org.agrona.BitUtil;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A publication in the neighbour's driver, and the image of its publication in ours. */
final class IpcLink extends AeronLink {
  private static final int MTU = 65504;
  private static final int ALIGNED_FROM_BYTES = 2048;
  private static final int MAX_PAYLOAD_BYTES = 32 * 1024;

  private final IpcNode node;
  private final IpcNode.Neighbour neighbour;
  private final Doorbell doorbell;

  private @Nullable Aeron client;
  private long registration;
  private @Nullable ExclusivePublication publication;
  private @Nullable Image image;
  private long releasedBytes;

  IpcLink(IpcNode node, IpcNode.Neighbour neighbour) {
    this.node = node;
    this.neighbour = neighbour;
    this.doorbell = neighbour.doorbell();
    this.image = node.imageFrom(neighbour.id());
  }

  @Override
  public boolean finishConnect() throws LinkException {
    if (publication != null || !neighbour.isListening().getAsBoolean()) {
      return publication != null;
    }
    try {
      if (client == null) {
        client = join();
        int mtu = Math.min(MTU, node.termBytes / 8);
        String channel =
            "aeron:ipc?session-id=" + node.id + "|term-length=" + node.termBytes + "|mtu=" + mtu;
        registration = client.asyncAddExclusivePublication(channel, IpcNode.STREAM);
      }
      doorbell.ring();
      Aeron joined = client;
      publication = Uninterrupted.get(() -> joined.getExclusivePublication(registration));
      return publication != null;
    } catch (AeronException refused) {
      throw new LinkException("its Aeron driver refused the link", refused);
    }
  }

  @Override
  public int maxPayloadBytes() {
    return Math.min(MAX_PAYLOAD_BYTES, node.termBytes / 16);
  }

  @Override
  public int write(Frame frame, int skip) throws LinkException {
    ExclusivePublication out = requireNonNull(publication);
    int bytes = frame.bytes();
    // A long payload starts on a cache line, so that no store of its copy straddles two.
    int indent =
        bytes < ALIGNED_FROM_BYTES
            ? 0
            : -(HEADER_LENGTH + frame.headerBytes()) & (BitUtil.CACHE_LINE_LENGTH - 1);
    // Whole cache lines, so that a small frame crosses between cores in one.
    int padded =
        BitUtil.align(indent + bytes + HEADER_LENGTH, BitUtil.CACHE_LINE_LENGTH) - HEADER_LENGTH;
    boolean taken = publish(out, frame, indent, padded);
    doorbell.ring();
    return taken ? bytes : 0;
  }

  @Override
  public int read(Reader frames) throws LinkException {
    if (image == null) {
      return 0;
    }
    int count = poll(image, frames);
    if (count == 0 && image.isClosed()) {
      throw new LinkException("it closed the link");
    }
    // Releasing zeroes what was read, which is best done while there is nothing else to do.
    if (readBytes - releasedBytes >= node.termBytes / (count == 0 ? 16 : 4)) {
      releasedBytes = readBytes;
      node.releaseConsumed();
      doorbell.ring();
    }
    return count;
  }

  @Override
  public void close() {
    node.forget(this);
    CloseHelper.close(Conductors::report, client);
    client = null;
    publication = null;
    node.releaseLogFrom(neighbour.id());
    image = null;
  }

  void service() {
    if (client != null && publication != null) {
      Conductors.run(client);
    }
    if (image == null) {
      image = node.imageFrom(neighbour.id());
    }
  }

  private Aeron join() throws LinkException {
    // Aeron would wait for a missing driver.
    if (!Files.exists(neighbour.directory().resolve(CncFileDescriptor.CNC_FILE))) {
      throw new LinkException("its directory " + neighbour.directory() + " was removed");
    }
    return Uninterrupted.get(() -> Aeron.connect(Conductors.clientContext(neighbour.directory())));
  }
}
