package io.parley;

import io.parley.internal.request.Probe;
import java.time.Duration;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * A source's side of the exchange that {@link StreamEnd} describes. While its stage runs, only that
 * stage moves it on, so a cancellation that the stage has been sent is seen before a sink is taken.
 */
final class StreamReceiver extends StreamClaim {
  /** A probe is not told when a communicator that was made from another closes. */
  private static final Duration CLOSED_CHECK = Duration.ofSeconds(1);

  private final StreamInbox inbox = new StreamInbox(this);

  /** Waits for a sink's opening message, and leaves it where the sink can still withdraw it. */
  private @Nullable Probe openingProbe;

  private boolean sinkWasWaiting;
  private boolean paired;
  private boolean stopped;

  private StreamReceiver(StreamEnd end, Runnable wakeStage) {
    super(end, false, wakeStage);
  }

  /** {@code wakeStage} must make the stage call {@link #pair} and {@link #poll}. */
  static StreamReceiver claim(StreamEnd end, Runnable wakeStage) {
    var receiver = new StreamReceiver(end, wakeStage);
    synchronized (receiver.lock) {
      receiver.enqueue();
      receiver.sinkWasWaiting = receiver.isFirst() && receiver.findOpening(false) != null;
    }
    return receiver;
  }

  void onStart() {
    synchronized (lock) {
      started = true;
      // That sink is ours even if downstream gives up at once, and must then be told.
      if (sinkWasWaiting) {
        pair();
      }
      wakeStage.run();
    }
  }

  /** Takes the sink that is waiting, or else has the stage woken when there is one. */
  void pair() {
    synchronized (lock) {
      while (!paired && !isOver() && isFirst() && !isContested() && hasSeenOpening()) {
        Probe opening = findOpening(true);
        if (opening != null) {
          paired = true;
          Buffer nothing = Buffer.empty();
          start(opening.receive(nothing.writable(), nothing.type));
        }
      }
    }
  }

  /** The next element, if it has come. */
  @Nullable ByteString poll() {
    synchronized (lock) {
      return paired && !isOver() ? inbox.poll() : null;
    }
  }

  /** Whether the stage should stop. If so, the tag is free for the next source already. */
  boolean stopIfEnded() {
    synchronized (lock) {
      if (cause != null || (inbox.hasEnded() && !isContested())) {
        stop(null);
      }
      return stopped;
    }
  }

  /** Only the first call counts. The failure is null if all is well. */
  void stop(@Nullable Throwable failure) {
    synchronized (lock) {
      if (!stopped) {
        stopped = true;
        fail(failure);
        clearUp();
      }
    }
  }

  @Override
  boolean isOver() {
    return stopped || cause != null;
  }

  @Override
  void onWake() {
    if (!started && cause != null) {
      stop(null);
    }
    if (stopped) {
      clearUp();
    } else {
      wakeStage.run();
    }
  }

  private void clearUp() {
    if (isReleased()) {
      return;
    } else if (!paired) {
      boolean _ = openingProbe != null && end.endpoint().cancel(openingProbe);
      release();
    } else if (sendLast()) {
      // Elements that were on their way must not reach the next source with this tag.
      inbox.skipToLast();
      if (inbox.hasEnded()) {
        release();
      }
    }
  }

  private boolean hasSeenOpening() {
    if (openingProbe == null) {
      openingProbe = end.startProbe(false);
      if (openingProbe != null) {
        watch(openingProbe);
      }
    }
    if (openingProbe == null || end.closed().getAsBoolean()) {
      fail(StreamEnd.closedFailure());
      return false;
    } else if (!openingProbe.hasEnded()) {
      wakeAfter(CLOSED_CHECK);
      return false;
    }
    fail(end.failureOf(openingProbe));
    openingProbe = null;
    return cause == null;
  }

  /** A sink's opening message, if one is here at this moment. */
  private @Nullable Probe findOpening(boolean claiming) {
    Probe probe = end.startProbe(claiming);
    return probe == null || end.endpoint().cancel(probe) || probe.failure() != null ? null : probe;
  }
}
