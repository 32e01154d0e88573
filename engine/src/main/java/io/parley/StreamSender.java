package io.parley;

import io.parley.internal.request.Operation;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** A sink's side of the exchange that {@link StreamEnd} describes. */
final class StreamSender extends StreamClaim {
  private static final int WINDOW = 16;

  /**
   * Two ranks never start their ends at the same instant. A sink whose upstream fails at once stays
   * until it is this old, so that a source which was started along with it learns of the failure.
   */
  private static final Duration LINGER = Duration.ofSeconds(1);

  private final StreamInbox answer = new StreamInbox(this);
  private final CompletableFuture<Done> outcome = new CompletableFuture<>();

  /** Elements stay here until a source has been matched, so no other source can get them. */
  private final ArrayDeque<ByteString> unsent = new ArrayDeque<>();

  private final ArrayDeque<Operation> sending = new ArrayDeque<>();
  private @Nullable Operation opening;
  private long startedNs;
  private boolean upstreamFinished;
  private boolean upstreamFailed;
  private boolean stageStopped;
  private boolean withdrawing;
  private boolean lastIsDue;

  private StreamSender(StreamEnd end, Runnable wakeStage) {
    super(end, true, wakeStage);
  }

  /** {@code wakeStage} is run when {@link #hasRoom} or {@link #hasEnded} may have changed. */
  static StreamSender claim(StreamEnd end, Runnable wakeStage) {
    var sender = new StreamSender(end, wakeStage);
    synchronized (sender.lock) {
      sender.enqueue();
    }
    return sender;
  }

  CompletionStage<Done> outcome() {
    return outcome;
  }

  void onStart() {
    update(
        () -> {
          started = true;
          startedNs = System.nanoTime();
        });
  }

  void onElement(ByteString element) {
    update(() -> unsent.add(element));
  }

  void onUpstreamFinish() {
    update(() -> upstreamFinished = true);
  }

  void onUpstreamFailure(Throwable failure) {
    update(
        () -> {
          upstreamFailed = cause == null;
          fail(failure);
        });
  }

  void onStageStopped() {
    update(
        () -> {
          stageStopped = true;
          // Once the source has been sent everything, its answer decides the outcome.
          if (!isOver() && !lastIsDue) {
            fail(new IllegalStateException("its materializer stopped"));
          }
        });
  }

  boolean hasRoom() {
    synchronized (lock) {
      return unsent.size() + sending.size() < WINDOW;
    }
  }

  /** Whether the stage should stop. */
  boolean hasEnded() {
    synchronized (lock) {
      return isOver();
    }
  }

  @Override
  boolean isOver() {
    return cause != null || answer.hasEnded();
  }

  @Override
  void onWake() {
    advance();
    if (!stageStopped) {
      wakeStage.run();
    }
  }

  private void update(Runnable change) {
    synchronized (lock) {
      change.run();
      advance();
    }
  }

  private void advance() {
    if (isReleased()) {
      return;
    }
    if (opening == null) {
      if (cause != null && !lingers()) {
        finish();
        return;
      } else if (!started || !isFirst()) {
        return;
      }
      opening = start(end.opening());
    }
    answer.skipToLast();
    if (!opening.hasEnded() && cause != null && !withdrawing && !lingers()) {
      withdrawing = true;
      boolean _ = end.endpoint().cancel(opening);
    }
    // The outcome waits for the withdrawal, since a source started on seeing it must find nothing.
    if (!opening.hasEnded()) {
      return;
    } else if (opening.failure() != null) {
      fail(end.failureOf(opening));
      answer.cancel();
      finish();
      return;
    }
    sendElements();
    lastIsDue |= isOver() || (upstreamFinished && !isContested());
    if (lastIsDue && sendLast() && answer.hasEnded()) {
      finish();
    } else if (cause != null) {
      report();
    }
  }

  /** For a claim that has failed. If it says yes, the claim is woken when that has to change. */
  private boolean lingers() {
    Duration left = LINGER.minusNanos(System.nanoTime() - startedNs);
    boolean lingers =
        upstreamFailed
            && left.isPositive()
            && !answer.hasEnded()
            && !isContested()
            && rival() == null;
    if (lingers) {
      wakeAfter(left);
    }
    return lingers;
  }

  private void sendElements() {
    while (!answer.hasEnded()) {
      sending.removeIf(this::hasBeenSent);
      if (lastIsDue || unsent.isEmpty()) {
        break;
      }
      sending.add(start(end.element(unsent.remove())));
    }
    unsent.clear();
  }

  private boolean hasBeenSent(Operation send) {
    boolean ended = send.hasEnded();
    if (ended && send.failure() != null) {
      fail(end.failureOf(send));
      // The source must not see elements after one that is missing.
      lastIsDue = true;
    }
    return ended;
  }

  private void finish() {
    unsent.clear();
    sending.clear();
    release();
    report();
  }

  private void report() {
    if (!outcome.isDone()) {
      Throwable failure = cause;
      end.endpoint()
          .driver()
          .callBack(
              () -> {
                boolean _ =
                    failure == null
                        ? outcome.complete(Done.done())
                        : outcome.completeExceptionally(failure);
              });
    }
  }
}
