package io.parley.internal.runtime;

import io.parley.internal.request.Messenger;
import io.parley.internal.request.Operation;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Decides which thread drives an endpoint and when: real threads, or a simulator's schedule. */
public interface Driver extends Messenger.Caretaker {
  long FOREVER = Long.MAX_VALUE;
  int NO_BURST = -1;

  /** Called once, before anything else. */
  void start(Messenger messenger, Mailboxes mailboxes);

  /** Takes the endpoint's lock for one call. */
  void enter();

  /** Releases it, and sees to whatever the call left in the mailboxes. */
  void leave();

  /**
   * Under the lock: drives for a moment, or until the operation is settled. A blocking call that
   * ends meanwhile needs the lock only once.
   */
  default void spin(Operation operation) {}

  /**
   * The caller has started something that it will not wait for, so nobody should expect it to
   * drive.
   */
  default void handOver() {}

  /**
   * Under the lock: this call is a non-blocking send to that peer. If the last call was one too,
   * its bytes may wait for the next, so that a burst takes few system calls.
   */
  default void noteBurst(int peer) {}

  /** Sends what a burst has left waiting. */
  default void endBurst() {}

  /**
   * From now on, long waits consult it, and {@link #await} may throw its {@link
   * WaitObserver.Deadlock}.
   */
  default void watchWith(WaitObserver watch) {}

  /** Makes what progress can be made without waiting. */
  void poll();

  /** Drives until the operation is settled. Returns false at the timeout. */
  boolean await(Operation operation, long timeoutNs) throws InterruptedException;

  /**
   * Drives until the condition, read under the lock, holds. Ignores interrupts; not for hot paths.
   */
  boolean awaitCondition(BooleanSupplier condition, long timeoutNs);

  /** Runs user code, such as a future's callbacks, outside the lock. */
  void callBack(Runnable task);

  /** A future for users, which a callback will complete. */
  default <T> CompletableFuture<T> newFuture() {
    return new CompletableFuture<>();
  }

  /** Nothing drives the endpoint after this. It can still be entered. */
  void stop();
}
