package io.parley;

import io.parley.internal.request.Operation;
import io.parley.internal.runtime.Endpoint;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * Hands a communicator's messages to an actor, one at a time. See {@link Communicator#subscribe}.
 */
public final class Subscription implements AutoCloseable {
  private final Endpoint endpoint;
  private final Supplier<Operation> probes;
  private final BiConsumer<@Nullable Message, @Nullable Throwable> deliver;
  private @Nullable Operation probe;
  private boolean closed;
  private @Nullable Runnable stopWatching;

  /** {@code probes} starts a claiming probe. */
  Subscription(
      Endpoint endpoint,
      Supplier<Operation> probes,
      BiConsumer<@Nullable Message, @Nullable Throwable> deliver) {
    this.endpoint = endpoint;
    this.probes = probes;
    this.deliver = deliver;
  }

  /** Takes no more messages. One that was taken just before is still delivered. Never blocks. */
  @Override
  public synchronized void close() {
    closed = true;
    boolean _ = probe != null && endpoint.cancel(probe);
    if (stopWatching != null) {
      endpoint.run(stopWatching);
      stopWatching = null;
    }
  }

  /** Takes messages until it is closed, or the actor stops and so could receive none. */
  synchronized void start(ActorRef<?> actor) {
    takeNext();
    if (closed) {
      return;
    }
    Runnable onStop =
        () -> {
          synchronized (this) {
            stopWatching = null;
            close();
          }
        };
    stopWatching =
        endpoint.locked(
            () ->
                endpoint
                    .messenger()
                    .supervisor
                    .watch(actor, () -> endpoint.driver().callBack(onStop)));
  }

  private synchronized void takeNext() {
    if (closed) {
      return;
    }
    Operation started = probes.get();
    probe = started;
    CompletionStage<?> _ =
        Outcomes.stage(endpoint, started, () -> new Message(endpoint, started, this::continueLater))
            .whenComplete(this::taken);
  }

  private synchronized void taken(@Nullable Message message, @Nullable Throwable failure) {
    if (message != null || !closed) {
      deliver.accept(message, failure);
    }
    if (failure != null) {
      close();
    }
  }

  private void continueLater() {
    endpoint
        .driver()
        .callBack(
            () -> {
              try {
                takeNext();
              } catch (IllegalStateException communicatorClosed) {
                taken(null, communicatorClosed);
              }
            });
  }
}
