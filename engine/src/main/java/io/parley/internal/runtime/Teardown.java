package io.parley.internal.runtime;

import io.parley.internal.group.Failure;
import io.parley.internal.link.Transport;
import io.parley.internal.remote.OneSided;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Survey;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ways in which an endpoint ends: in good order, at once, or after its actor system. */
public final class Teardown {
  private static final Logger LOG = LoggerFactory.getLogger(Teardown.class);

  /** How long each wait of closing lasts once the program is known to be failing. */
  private static final Duration FAILURE_GRACE = Duration.ofMillis(500);

  /** The same for the goodbyes after an abort, since a peer that misses them never learns of it. */
  private static final Duration ABORT_GRACE = Duration.ofSeconds(4);

  private final Endpoint endpoint;
  private final Endpoint.Parts parts;
  private final Driver driver;
  private final Messenger messenger;
  private final ActorHost.ActorTree actors;
  private final AtomicBoolean closing;
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final AtomicBoolean disposed = new AtomicBoolean();
  private volatile Runnable afterClosing = () -> {};
  private volatile IntConsumer jobEnder = _ -> {};
  private volatile CallStack opening = CallStack.NONE;
  private volatile boolean unwound;
  private volatile boolean failing;

  /** It sets {@code closing} as soon as the endpoint must refuse new calls. */
  Teardown(
      Endpoint endpoint, Endpoint.Parts parts, ActorHost.ActorTree actors, AtomicBoolean closing) {
    this.endpoint = endpoint;
    this.parts = parts;
    this.driver = endpoint.driver();
    this.messenger = endpoint.messenger();
    this.actors = actors;
    this.closing = closing;
  }

  /** Sets what the closing thread does last. */
  public void afterClosing(Runnable task) {
    afterClosing = task;
  }

  /** For a rank under a launcher: sets how it has that end the job with a status. */
  public void endJobBy(IntConsumer ender) {
    jobEnder = ender;
  }

  /** Returns only if no launcher started this rank. */
  public void endLaunchedJob(int status) {
    jobEnder.accept(status);
  }

  /** Notes where the program joins its job, to tell later whether an exception closes it. */
  public void openedHere() {
    opening = CallStack.here();
  }

  /**
   * Whether the caller closes something, which it opened at that place, because it is failing. Such
   * a close must not wait for peers, which may never come.
   */
  public boolean isFailingSince(CallStack opened) {
    boolean unwinding = isFailing() || opened.isUnwindingSince();
    if (unwinding) {
      unwound = true;
    }
    return unwinding;
  }

  public boolean isDisposed() {
    return disposed.get();
  }

  /** Whether {@link #isFailingSince} was ever true, so that peers may have failed as its effect. */
  public boolean hasUnwound() {
    return unwound;
  }

  /**
   * Finishes what can be finished, tells the peers, and releases everything. If the program is
   * failing, it gives up after a moment.
   */
  public void close() {
    close(parts.closeTimeout(), parts.closeTimeout(), "parley.close-timeout");
  }

  /** As {@link #close()}, with other limits for its two waits, and the setting behind them. */
  public void close(Duration forTransfers, Duration forGoodbyes, String setting) {
    // Under the lock, so that a caller whom the driver refuses changes nothing.
    if (!endpoint.locked(() -> closing.compareAndSet(false, true))) {
      return;
    }
    try {
      finishAndRelease(forTransfers, forGoodbyes, setting);
    } finally {
      closed.complete(true);
    }
  }

  /** For an endpoint that is its process's rank. The program's own hooks can still use it. */
  public void closeAtExit() {
    FailedExit.watch();
    ShutdownHooks hooks = ShutdownHooks.find();
    Runnable last =
        () -> {
          FailedExit.awaitHooksUnlessFailing(hooks);
          closeAndWait();
        };
    Runtime.getRuntime().addShutdownHook(Thread.ofPlatform().name("parley-close").unstarted(last));
  }

  /** For a rank that is a thread: it is ending as a failure, so no close should wait for peers. */
  public void noteFailing() {
    failing = true;
  }

  /** For the rank's end: as {@link #close()}, but waits for another thread that was first. */
  public void closeAndWait() {
    close();
    boolean _ = closed.join();
  }

  private void finishAndRelease(Duration forTransfers, Duration forGoodbyes, String setting) {
    endpoint.run(messenger.shutdown::stopReceiving);
    if (timesOut(() -> !messenger.shutdown.hasOpenRequests(), forTransfers, FAILURE_GRACE)) {
      LOG.warn(
          "Closing gave up after {} ms ({}) on: {}",
          forTransfers.toMillis(),
          setting,
          endpoint.locked(this::describeOpenRequests));
    }
    endpoint.run(messenger.shutdown::closeChannels);
    Duration grace =
        endpoint.locked(messenger.shutdown::hasToldOfAbort) ? ABORT_GRACE : FAILURE_GRACE;
    if (timesOut(() -> !messenger.shutdown.hasOpenChannels(), forGoodbyes, grace)) {
      LOG.warn(
          "A peer did not acknowledge closing within {} ms ({})", forGoodbyes.toMillis(), setting);
    }
    release(Failure.of("the communicator was closed first"));
  }

  private boolean isFailing() {
    return failing || FailedExit.hasBegun();
  }

  private String describeOpenRequests() {
    return new Survey(messenger)
        .openRequests()
        .limit(8)
        .map(Operation::describe)
        .collect(Collectors.joining(", "));
  }

  /**
   * Waits for the condition, or only for the grace if the program is failing. Returns whether the
   * time ran out.
   */
  private boolean timesOut(BooleanSupplier condition, Duration timeout, Duration grace) {
    long graceNs = Math.min(timeout.toNanos(), grace.toNanos());
    return !driver.awaitCondition(condition, graceNs)
        && !isFailingSince(opening)
        && !driver.awaitCondition(
            () -> condition.getAsBoolean() || isFailing(), timeout.toNanos() - graceNs);
  }

  /** Dies at once. The cause, which peers are told, completes the sentence "rank 3 ...". */
  public void abort(String cause) {
    if (closing.compareAndSet(false, true)) {
      try {
        endpoint.run(() -> parts.transport().abort(cause));
        release(Failure.of("this rank " + cause));
      } finally {
        closed.complete(true);
      }
    }
  }

  /** For when the actor system has ended, perhaps before closing did: no actor will run again. */
  public void outlive() {
    closing.set(true);
    if (!disposed.get()) {
      endpoint.run(
          () ->
              messenger.supervisor.crash(
                  new IllegalStateException(
                      "the actor system terminated before Parley had closed")));
      dispose();
    }
  }

  private void release(Failure why) {
    endpoint.run(() -> messenger.shutdown.terminate(why));
    driver.awaitCondition(
        () -> !messenger.shutdown.hasOpenRequests() && !messenger.shutdown.hasOpenChannels(),
        Driver.FOREVER);
    dispose();
  }

  /** Frees the actors, the transport and the memory, whatever is open. Closing ends with this. */
  public void dispose() {
    if (disposed.getAndSet(true)) {
      return;
    }
    driver.stop();
    endpoint.run(
        () -> {
          try (Transport _ = parts.transport();
              OneSided _ = parts.oneSided()) {
            actors.close();
            parts.observer().closed();
          }
        });
    Throwable bug = messenger.supervisor.crashCause();
    if (bug != null) {
      LOG.error("This rank's engine had failed", bug);
    }
    afterClosing.run();
  }
}
