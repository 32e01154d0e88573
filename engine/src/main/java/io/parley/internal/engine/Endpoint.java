package io.parley.internal.engine;

import io.parley.internal.collective.Scratch;
import io.parley.internal.job.WakingTransport;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Transport;
import io.parley.internal.protocol.Failure;
import io.parley.internal.protocol.Group;
import io.parley.internal.protocol.Messenger;
import io.parley.internal.protocol.Monitor;
import io.parley.internal.protocol.Observer;
import io.parley.internal.protocol.Operation;
import io.parley.internal.protocol.Send;
import io.parley.internal.protocol.Tuning;
import io.parley.internal.remote.OneSided;
import io.parley.internal.remote.RemoteMemory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One rank: its messenger, its actors, and the driver whose lock guards them. Thread-safe. */
public final class Endpoint {
  private static final Logger LOG = LoggerFactory.getLogger(Endpoint.class);

  /** What an endpoint is built from. It takes over the transport and the remote memory. */
  public record Parts(
      ActorHost host,
      Tuning tuning,
      Transport transport,
      OneSided oneSided,
      Driver driver,
      Observer observer,
      Monitor monitor,
      Duration closeTimeout) {}

  private final Parts parts;
  private final Driver driver;
  private final ActorHost.Tenancy actors;
  private final Messenger messenger;
  private final Scratch scratch = new Scratch();
  private final AtomicBoolean closing = new AtomicBoolean();
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final AtomicBoolean disposed = new AtomicBoolean();
  private volatile Runnable afterClosing = () -> {};

  public Endpoint(Parts parts) {
    this.parts = parts;
    this.driver = parts.driver;
    this.actors = parts.host.admit();
    this.messenger =
        new Messenger(
            parts.tuning,
            parts.transport,
            parts.oneSided,
            actors.root(),
            driver::isAttended,
            parts.observer,
            parts.monitor);
    driver.start(messenger, actors.mailboxes());
  }

  /** An endpoint that real threads drive. */
  public static Endpoint open(
      Settings settings,
      Group world,
      List<RemoteMemory> memories,
      Supplier<WakingTransport> transports) {
    Tuning tuning = settings.tuning(world.size());
    var oneSided = new OneSided(memories, settings.transfers, RemoteMemories::report);
    WakingTransport transport;
    try {
      transport = transports.get();
    } catch (RuntimeException failure) {
      oneSided.close();
      throw failure;
    }
    var driver =
        new ThreadDriver("parley-progress-" + world.rank(), transport.doorbell(), tuning.crowded());
    return new Endpoint(
        new Parts(
            ActorHost.standalone(),
            tuning,
            transport,
            oneSided,
            driver,
            observerFor(settings, world.rank()),
            new Recorder(transport, Level.DEBUG),
            settings.closeTimeout));
  }

  /** An endpoint in an application's actor system. It takes over the transport. */
  public static Endpoint embedded(
      ActorHost host, Settings settings, WakingTransport transport, Observer observer) {
    Tuning tuning = settings.tuning(1);
    try {
      var oneSided =
          new OneSided(
              RemoteMemories.open(settings, false), settings.transfers, RemoteMemories::report);
      // No launcher is there to kill a peer that stops in the middle of a put.
      if (tuning.rendezvous() != Tuning.Rendezvous.PUT) {
        oneSided.refusePuts();
      }
      var driver = new ThreadDriver("parley-progress", transport.doorbell(), tuning.crowded());
      return new Endpoint(
          new Parts(
              host,
              tuning,
              transport,
              oneSided,
              driver,
              observer,
              new Recorder(transport, Level.WARN),
              settings.closeTimeout));
    } catch (RuntimeException failure) {
      transport.close();
      throw failure;
    }
  }

  public static Observer observerFor(Settings settings, int rank) {
    return settings.traceDirectory.isEmpty()
        ? Observer.NONE
        : new Tracer(Path.of(settings.traceDirectory), rank);
  }

  /** For building operations. Anything else needs {@link #locked}. */
  public Messenger messenger() {
    return messenger;
  }

  public Scratch scratch() {
    return scratch;
  }

  public long hostId() {
    return parts.transport.hostId();
  }

  public Driver driver() {
    return driver;
  }

  public boolean isClosed() {
    return closing.get();
  }

  /** Sets what the closing thread does last. */
  public void afterClosing(Runnable task) {
    afterClosing = task;
  }

  public <T extends Operation> T start(T operation) {
    return start(operation, Driver.NO_BURST);
  }

  /** {@code burst} is as for {@link Driver#noteBurst}. */
  public <T extends Operation> T start(T operation, int burst) {
    driver.enter();
    try {
      driver.noteBurst(burst);
      operation.start();
    } catch (RuntimeException | Error bug) {
      messenger.crash(bug);
      throw bug;
    } finally {
      driver.leave();
    }
    return operation;
  }

  /** As {@link Send#startStandard}. */
  public @Nullable Send startSend(Group group, Layout data, ElementType type, int rank, int tag) {
    driver.enter();
    try {
      return Send.startStandard(messenger, group, data, type, rank, tag);
    } catch (RuntimeException | Error bug) {
      messenger.crash(bug);
      throw bug;
    } finally {
      driver.leave();
    }
  }

  public <T> T locked(Supplier<T> action) {
    driver.enter();
    try {
      return action.get();
    } finally {
      driver.leave();
    }
  }

  public boolean cancel(Operation operation) {
    return locked(operation::cancel);
  }

  /** Cancels if it can, and returns once the operation has ended, whatever interrupts come. */
  public void abandon(Operation operation) {
    run(operation::abandon);
    driver.awaitCondition(operation::hasEnded, Driver.FOREVER);
  }

  /** Finishes what can be finished, tells the peers, and releases everything. */
  public void close() {
    close(parts.closeTimeout);
  }

  /** As {@link #close()}, but each of its two waits lasts no longer than this. */
  public void close(Duration limit) {
    // Under the lock, so that a caller whom the driver refuses changes nothing.
    if (!locked(() -> closing.compareAndSet(false, true))) {
      return;
    }
    try {
      finishAndRelease(limit);
    } finally {
      closed.complete(true);
    }
  }

  /** For an endpoint that is its process's rank. */
  public void closeAtExit() {
    Runtime.getRuntime()
        .addShutdownHook(Thread.ofPlatform().name("parley-close").unstarted(this::closeAndWait));
  }

  /** For the rank's end: as {@link #close()}, but waits for another thread that was first. */
  public void closeAndWait() {
    close();
    boolean _ = closed.join();
  }

  private void finishAndRelease(Duration limit) {
    Duration timeout = Collections.min(List.of(limit, parts.closeTimeout));
    long timeoutNs = timeout.toNanos();
    run(messenger::stopReceiving);
    if (!driver.awaitCondition(() -> !messenger.hasOpenRequests(), timeoutNs)) {
      LOG.warn(
          "Closing gave up after {} s (parley.close-timeout) on: {}",
          timeout.toSeconds(),
          locked(messenger::describeOpenRequests));
    }
    run(messenger::closeChannels);
    if (!driver.awaitCondition(() -> !messenger.hasOpenChannels(), timeoutNs)) {
      LOG.warn(
          "A peer did not acknowledge closing within {} s (parley.close-timeout)",
          timeout.toSeconds());
    }
    release(Failure.of("the communicator was closed first"));
  }

  /** Dies at once. The cause, which peers are told, completes the sentence "rank 3 ...". */
  public void abort(String cause) {
    if (closing.compareAndSet(false, true)) {
      try {
        run(() -> parts.transport.abort(cause));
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
      run(
          () ->
              messenger.crash(
                  new IllegalStateException(
                      "the actor system terminated before Parley had closed")));
      dispose();
    }
  }

  private void release(Failure why) {
    run(() -> messenger.terminate(why));
    driver.awaitCondition(
        () -> !messenger.hasOpenRequests() && !messenger.hasOpenChannels(), Driver.FOREVER);
    dispose();
  }

  /** Frees the actors, the transport and the memory, whatever is open. Closing ends with this. */
  public void dispose() {
    if (disposed.getAndSet(true)) {
      return;
    }
    driver.stop();
    run(
        () -> {
          try (Transport _ = parts.transport;
              OneSided _ = parts.oneSided) {
            actors.close();
            parts.observer.closed();
          }
        });
    Throwable bug = messenger.crashCause();
    if (bug != null) {
      LOG.error("This rank's engine had failed", bug);
    }
    afterClosing.run();
  }

  public void run(Runnable action) {
    driver.enter();
    try {
      action.run();
    } finally {
      driver.leave();
    }
  }
}
