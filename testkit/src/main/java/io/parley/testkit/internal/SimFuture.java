package io.parley.testkit.internal;

import io.parley.internal.runtime.Driver;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A future that a simulated rank can wait for without keeping the baton. Its timeouts are in
 * simulated time.
 */
final class SimFuture<T> extends CompletableFuture<T> {
  private final Scheduler scheduler;
  private final Executor callbacks;

  SimFuture(Scheduler scheduler, Executor callbacks) {
    this.callbacks = callbacks;
    this.scheduler = scheduler;
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new SimFuture<>(scheduler, callbacks);
  }

  @Override
  public Executor defaultExecutor() {
    return callbacks;
  }

  @Override
  public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
    return onTimeout(unit.toNanos(timeout), () -> completeExceptionally(new TimeoutException()));
  }

  @Override
  public CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
    return onTimeout(unit.toNanos(timeout), () -> complete(value));
  }

  @Override
  public T join() {
    await(Driver.FOREVER);
    return super.join();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    await(Driver.FOREVER);
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    await(unit.toNanos(timeout));
    return super.get(0, unit);
  }

  private CompletableFuture<T> onTimeout(long timeoutNs, Runnable callback) {
    if (!isDone()) {
      scheduler.onTimeout(this, timeoutNs, callback);
    }
    return this;
  }

  private void await(long timeoutNs) {
    if (!isDone()) {
      scheduler.await(this::isDone, null, timeoutNs);
    }
  }
}
