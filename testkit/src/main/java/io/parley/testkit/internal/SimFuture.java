package io.parley.testkit.internal;

import io.parley.internal.runtime.Driver;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A future that a simulated rank can wait for without keeping the baton. */
final class SimFuture<T> extends CompletableFuture<T> {
  private final Scheduler scheduler;

  SimFuture(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new SimFuture<>(scheduler);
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

  private void await(long timeoutNs) {
    if (!isDone()) {
      scheduler.block(this::isDone, null, timeoutNs);
    }
  }
}
