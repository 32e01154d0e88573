package io.parley.internal.request;

import io.parley.internal.layout.ElementType;
import io.parley.internal.match.Place;
import io.parley.internal.wire.Header;
import org.jspecify.annotations.Nullable;

/**
 * A message that could not be finished from its first frame: unexpected, in pieces or announced.
 */
abstract sealed class Arrival permits EagerArrival, Announcement {
  final Peer peer;
  final long context;
  final int tag;
  final ElementType type;
  final long bytes;
  final int call;
  final long callBytes;

  /** Not null while it waits in the matcher. */
  @Nullable Place<Arrival> place;

  Arrival(Peer peer, Header envelope, long bytes) {
    this.peer = peer;
    this.context = envelope.context;
    this.tag = envelope.tag;
    this.type = envelope.type;
    this.bytes = bytes;
    this.call = envelope.call;
    this.callBytes = envelope.callBytes(bytes);
  }

  /** The id that its sender announced; 0 if it was not announced. */
  abstract long sendId();

  /** Whether none of its data has come, so that its sender may still withdraw it. */
  abstract boolean isWithItsSender();

  /** Hands the message to the receive that matched it. */
  abstract void deliverTo(Receive receive);

  /** No receive will come, since its context is closing or broken. */
  abstract void refuse();
}
