package io.parley;

import java.util.concurrent.CompletableFuture;

/**
 * The future of a transfer. Whoever ends it from outside has the buffer back, so that stops it
 * first.
 */
final class StoppingFuture<T> extends CompletableFuture<T> {
  private final Runnable stop;

  StoppingFuture(Runnable stop) {
    this.stop = stop;
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    stop.run();
    return super.cancel(mayInterruptIfRunning);
  }

  @Override
  public boolean complete(T value) {
    stop.run();
    return super.complete(value);
  }

  @Override
  public boolean completeExceptionally(Throwable failure) {
    stop.run();
    return super.completeExceptionally(failure);
  }
}
