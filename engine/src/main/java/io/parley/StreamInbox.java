package io.parley;

import io.parley.internal.layout.ElementType;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Probe;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Receives the other end's messages one by one, up to its last. Failures, the other end's included,
 * go to the claim. It is used under the claim's lock.
 */
final class StreamInbox {
  private static final byte[] NO_BYTES = {};
  private static final char[] NO_TEXT = {};

  private final StreamClaim claim;
  private final StreamEnd end;
  private @Nullable Probe probe;
  private @Nullable Operation receive;

  /** Where the element under way goes, or null if it is being discarded. */
  private byte @Nullable [] element;

  private char[] text = NO_TEXT;
  private boolean ended;

  StreamInbox(StreamClaim claim) {
    this.claim = claim;
    this.end = claim.end;
  }

  /** Whether the last message has been read, or can never come. */
  boolean hasEnded() {
    return ended;
  }

  /** The next element. If there is none yet, the claim is woken when there may be. */
  @Nullable ByteString poll() {
    byte[] bytes = receiveNext(true) ? element : null;
    if (receive == null) {
      element = null;
    }
    return bytes == null ? null : ByteString.fromArrayUnsafe(bytes);
  }

  /** Discards the elements that have come, without moving their bytes. */
  void skipToLast() {
    while (receiveNext(false)) {
      element = null;
    }
  }

  /** For a stream that was never paired, and so will be sent nothing. */
  void cancel() {
    boolean _ = probe != null && end.endpoint().cancel(probe);
    ended = true;
  }

  /** Returns whether a message was consumed. */
  private boolean receiveNext(boolean keep) {
    Probe found = ended ? null : findNext();
    if (found == null) {
      return false;
    }
    boolean last = found.type() == ElementType.CHAR;
    if (receive == null) {
      Buffer into = makeRoom(found, last, keep);
      receive = claim.start(found.receive(into.writable(), into.type));
    }
    if (!receive.hasEnded()) {
      return false;
    }
    // A discarded element ends as truncated, which is no failure of the stream.
    ParleyException failure = last || element != null ? end.failureOf(receive) : null;
    probe = null;
    receive = null;
    ended = last;
    if (failure != null) {
      element = null;
      claim.fail(failure);
    } else if (text.length > 0) {
      claim.fail(
          new ParleyException(
              "the stream failed at rank " + end.rank() + ": " + new String(text), null));
    }
    return true;
  }

  private @Nullable Probe findNext() {
    Probe looking = probe;
    if (looking == null) {
      looking = end.startProbe(true);
      if (looking == null) {
        claim.fail(StreamEnd.closedFailure());
        ended = true;
        return null;
      }
      probe = looking;
      claim.watch(looking);
    }
    if (!looking.hasEnded()) {
      return null;
    } else if (looking.failure() == null) {
      return looking;
    }
    probe = null;
    claim.fail(end.failureOf(looking));
    ended = !end.mayRetry(looking);
    if (!ended) {
      claim.wakeToRetry();
    }
    return null;
  }

  private Buffer makeRoom(Probe found, boolean last, boolean keep) {
    int count = Math.toIntExact(Outcomes.status(found).count());
    if (last) {
      text = new char[count];
      return Buffer.of(text);
    }
    try {
      element = keep ? new byte[count] : null;
    } catch (OutOfMemoryError exhausted) {
      claim.fail(
          new ParleyException(
              "the heap has no room for a stream's element of "
                  + count
                  + " bytes; send smaller elements, or raise -Xmx",
              exhausted));
    }
    return Buffer.of(element == null ? NO_BYTES : element);
  }
}
