package io.parley.internal.request;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/** A receive. Payload is copied into it as frames are read; its actor never sees any. */
public final class Receive extends Expectation {
  /** Decides on a message whose signature is not exactly that of its receive. */
  public interface Judge {
    /** Why the message must not be taken, or null. */
    @Nullable Failure judge(Receive step, int call, long callBytes);
  }

  Layout into;
  private ElementType type;
  private @Nullable Judge judge;
  @Nullable Arrival claimed;

  /** Truncation or a mismatch: known at the match, reported when the sender has been freed. */
  @Nullable Failure misfit;

  private long streamPosition;
  private long streamEnd;
  private boolean stopped;

  public Receive(
      Messenger messenger, Group group, Layout into, ElementType type, int rank, int tag) {
    super(messenger, group, rank, tag);
    this.into = into;
    this.type = type;
  }

  /** Whether it can be {@link #reuse}d: it succeeded through the shortcut, so nothing names it. */
  public boolean isReusable() {
    return hasEnded() && id == 0 && failure() == null;
  }

  /** For its only holder: lets go of the buffer, until the next use. */
  public void release() {
    into = Layout.EMPTY;
  }

  /** For its only holder: makes it new again, so that a receive in a loop allocates nothing. */
  public Receive reuse(Layout newInto, ElementType newType, int rank, int newTag) {
    renew();
    into = newInto;
    // Storing the same reference again would still pay the collector's write barrier.
    if (type != newType) {
      type = newType;
    }
    peer = group.peerOf(rank);
    tag = newTag;
    bytes = 0;
    return this;
  }

  /** Before {@link #start}: makes this a step of the collective with this signature. */
  public void joinCollective(int signature, long signatureBytes, Judge collective) {
    context = group.collectiveContext();
    call = signature;
    callBytes = signatureBytes;
    judge = collective;
  }

  /** Ends it soon even if it is matched, and then fails its send too. */
  public void abort(String why) {
    if (!cancel() && !hasEnded()) {
      stopPayload();
      tell(new RequestEvent.Faulted(why));
    }
  }

  public Layout into() {
    return into;
  }

  public ElementType type() {
    return type;
  }

  @Override
  public String describe() {
    return "receive from " + describeEnvelope();
  }

  /** Nothing else could ever take a claimed message, so no limit refuses its receive. */
  @Override
  @Nullable Failure refusal() {
    return claimed == null ? super.refusal() : messenger.shutdown.terminalFailure();
  }

  @Override
  void begin() {
    if (claimed == null) {
      messenger.matcher.post(this);
    } else {
      match(claimed);
    }
  }

  @Override
  boolean consumes() {
    return true;
  }

  @Override
  void match(Arrival arrival) {
    fit(arrival.peer.id, arrival.tag, arrival.type, arrival.bytes, arrival.sendId());
    checkCall(arrival.call, arrival.callBytes);
    arrival.deliverTo(this);
  }

  /** After {@link #fit}: keeps nothing of a message from another collective. */
  void checkCall(int sentCall, long sentCallBytes) {
    Failure mismatch =
        judge == null || (sentCall == call && sentCallBytes == callBytes)
            ? null
            : judge.judge(this, sentCall, sentCallBytes);
    if (mismatch != null) {
      bytes = 0;
      misfit = mismatch;
    }
  }

  /** Takes an envelope, and works out how many bytes to keep. */
  void fit(int source, int sentTag, ElementType sentType, long sentBytes, long sendId) {
    peer = source;
    tag = sentTag;
    bytes = Math.min(sentBytes, into.bytes());
    if (sentBytes > 0 && !type.matches(sentType)) {
      bytes = 0;
      misfit =
          misfit(
              Failure.Kind.TYPE_MISMATCH,
              sentType.describe(sentBytes),
              "; use one element type on both sides, or bytes on either");
    } else if (sentBytes > bytes) {
      misfit =
          misfit(
              Failure.Kind.TRUNCATED,
              sentType.describe(sentBytes),
              "; use a larger buffer, or probe for the size");
    }
    messenger.observer.matched(this, claimed, sendId);
  }

  /** Takes a whole eager message. */
  void takeWhole(MemorySegment from, long offset) {
    try {
      into.unpack(0, bytes, from, offset);
    } catch (IllegalStateException _) {
      misfit = Failure.of(Layout.CLOSED_ARENA);
    }
    messenger.counters.eagerBytes += bytes;
    arrived();
  }

  /** All of an eager message has come. */
  void arrived() {
    if (mayEndAtOnce()) {
      finish(misfit);
    } else {
      if (id == 0) {
        messenger.inTransfer.add(this);
      }
      tell(new RequestEvent.Arrived());
    }
  }

  /** Opens the range that frames will fill, in order. It may reach past what is kept. */
  void expectStream(long from, long to) {
    streamPosition = from;
    streamEnd = to;
  }

  long missingBytes() {
    return streamEnd - streamPosition;
  }

  /** Whether a frame is the next piece of the open range. */
  boolean expects(long position, long length) {
    return stopped || (position == streamPosition && length > 0 && length <= missingBytes());
  }

  /** Takes the next piece, and returns how much of it was kept. */
  long takePiece(MemorySegment from, long offset, long length) {
    if (stopped) {
      return 0;
    }
    long kept = Math.clamp(bytes - streamPosition, 0, length);
    try {
      if (kept > 0) {
        into.unpack(streamPosition, kept, from, offset);
      }
    } catch (IllegalStateException _) {
      stopped = true;
      tell(new RequestEvent.Faulted(Layout.CLOSED_ARENA));
      return 0;
    }
    advanceStream(length);
    return kept;
  }

  /** The memory for the next piece, if it is native and all of the piece is kept. */
  @Nullable MemorySegment placeOfPiece(long length) {
    MemorySegment place =
        stopped || length > bytes - streamPosition ? null : into.asSegment(streamPosition, length);
    return place != null && place.isNative() ? place : null;
  }

  /** The next piece is where it belongs. */
  void advanceStream(long length) {
    streamPosition += length;
  }

  @Override
  Behavior<RequestEvent> firstBehavior() {
    return new ReceiveActor(this).matched();
  }

  /** After this, no frame is copied into the buffer. */
  void stopPayload() {
    stopped = true;
  }

  private Failure misfit(Failure.Kind kind, String sent, String fix) {
    String holds = type.describe(into.bytes());
    return new Failure(
        kind, rank(), "rank " + rank() + " sent " + sent + "; the buffer holds " + holds + fix);
  }
}
