package io.parley.internal.aeron;

import static java.util.Objects.requireNonNull;

import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Subscription;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.Header;
import java.util.function.LongSupplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A publication to the neighbour's port, and the image of its publication to ours. */
sealed class UdpLink extends AeronLink permits UdpStream {
  /** How long the last datagrams may trail the news that the neighbour has closed. */
  private static final long LINGER_NS = 200_000_000;

  private static final int CYCLES_PER_PUSH = 16;

  /** Set when the driver could not make an image, which may have been this link's. */
  @Nullable Exception noRoom;

  private final UdpNode node;
  private final UdpNode.Route route;
  private final Subscription subscription;
  final ExclusivePublication publication;

  /** How far the driver has sent the publication. */
  private final LongSupplier sent;

  private @Nullable Image image;
  private long quietSinceNs;
  private boolean lingering;
  private boolean closed;

  UdpLink(
      UdpNode node,
      UdpNode.Route route,
      Subscription subscription,
      ExclusivePublication publication) {
    this.node = node;
    this.route = route;
    this.subscription = subscription;
    this.publication = publication;
    this.sent = node.senderPositionOf(publication);
  }

  @Override
  public boolean finishConnect() {
    if (!publication.isConnected()) {
      node.service();
    }
    return publication.isConnected();
  }

  @Override
  public int maxPayloadBytes() {
    return publication.maxPayloadLength() - Header.MAX_BYTES;
  }

  @Override
  public boolean write(Frame frame) throws LinkException {
    return sendOn(publish(publication, frame, frame.bytes()));
  }

  /** Runs the driver as a write calls for, and returns whether that was taken. */
  final boolean sendOn(boolean taken) {
    if (!taken) {
      node.run(1);
    } else if (unsentBytes() >= publication.maxPayloadLength()) {
      push();
    }
    return taken;
  }

  @Override
  public boolean holdsBytes() {
    return unsentBytes() > 0;
  }

  /** A cycle that sends nothing reads the acknowledgements, which may let the next one send. */
  @Override
  public void push() {
    for (int cycles = 0, idle = 0; cycles < CYCLES_PER_PUSH && idle < 2 && holdsBytes(); cycles++) {
      idle = node.send() ? 0 : idle + 1;
    }
  }

  @Override
  public int read(Reader frames) throws LinkException {
    if (node.isRunBy(this)) {
      node.receive();
    }
    int count = hasImage() ? poll(requireNonNull(image), frames) : 0;
    if (count > 0) {
      lingering = false;
    } else if (image == null && noRoom != null) {
      throw new LinkException("there is no room to receive from it", noRoom);
    } else if (route.hasEnded().getAsBoolean()) {
      quietSinceNs = lingering ? quietSinceNs : System.nanoTime();
      lingering = true;
      if (System.nanoTime() - quietSinceNs > LINGER_NS) {
        throw new LinkException("it closed the link");
      }
    } else if (image != null && image.isClosed()) {
      throw new LinkException("its stream of datagrams was lost");
    }
    return count;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      node.run(CYCLES_PER_PUSH);
      node.forget(this);
      CloseHelper.closeAll(node.driverErrors, publication, subscription);
    }
  }

  boolean hasImage() {
    if (image == null && subscription.imageCount() > 0) {
      image = subscription.imageAtIndex(0);
    }
    return image != null;
  }

  private long unsentBytes() {
    return closed ? 0 : publication.position() - sent.getAsLong();
  }
}
