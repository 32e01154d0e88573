package io.parley;

import io.parley.internal.group.Failure;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Probe;
import io.parley.internal.request.Receive;
import io.parley.internal.request.Send;
import io.parley.internal.runtime.Driver;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.JobFailure;
import io.parley.internal.runtime.WaitObserver;
import io.parley.internal.util.Causes;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the protocols' operations into statuses and exceptions. */
final class Outcomes {
  private Outcomes() {}

  /** Waits for an operation that the caller cannot see, and so must not outlive the call. */
  static void complete(Endpoint endpoint, Operation operation) {
    while (!operation.hasEnded()) {
      await(endpoint, operation, Driver.FOREVER);
      Failure obstacle = operation.failure();
      if (obstacle != null && !operation.hasEnded() && endpoint.cancel(operation)) {
        throw exception(endpoint, operation, obstacle);
      }
    }
    check(endpoint, operation);
  }

  /**
   * Returns false at the timeout. An interrupt cancels the operation if it can; if that comes too
   * late, the operation's own outcome stands. Either way the thread stays interrupted.
   */
  static boolean await(Endpoint endpoint, Operation operation, long timeoutNs) {
    try {
      return endpoint.driver().await(operation, timeoutNs);
    } catch (WaitObserver.Deadlock deadlock) {
      endpoint.abandon(operation);
      throw new DeadlockException(String.valueOf(deadlock.getMessage()));
    } catch (InterruptedException _) {
      endpoint.abandon(operation);
      Thread.currentThread().interrupt();
      if (Failure.CANCELLED.equals(operation.failure())) {
        throw new CancelledException(operation.describe() + " was cancelled by an interrupt");
      }
      return true;
    }
  }

  static void check(Endpoint endpoint, Operation settled) {
    Failure failure = settled.failure();
    if (failure != null) {
      throw exception(endpoint, settled, failure);
    }
  }

  /** Completes off the driving thread. Nobody can await a stage again, so an obstacle ends it. */
  static <T> CompletionStage<T> stage(Endpoint endpoint, Operation operation, Supplier<T> result) {
    CompletableFuture<T> future = endpoint.driver().newFuture();
    Runnable finish =
        () -> {
          try {
            complete(endpoint, operation);
            future.complete(result.get());
          } catch (ParleyException failure) {
            future.completeExceptionally(failure);
          }
        };
    Operation.Listener listener = _ -> endpoint.driver().callBack(finish);
    boolean settled =
        endpoint.locked(
            () -> {
              operation.listen(listener);
              return operation.isSettled();
            });
    if (settled) {
      finish.run();
    } else {
      endpoint.driver().handOver();
    }
    return future;
  }

  /** What a stage failed with, which its dependants see wrapped. */
  static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }

  static Status status(Operation ended) {
    return switch (ended) {
      case Receive receive ->
          new Status(receive.rank(), receive.tag(), receive.type(), receive.bytes());
      case Send send -> new Status(send.group().rank(), send.tag(), send.type(), send.bytes());
      case Probe probe -> new Status(probe.rank(), probe.tag(), probe.type(), probe.bytes());
      default -> Status.EMPTY;
    };
  }

  /**
   * Whether one rank's exception is the cause of another's. A rank that throws closes things on its
   * way out, so the peers that fail for that may be the first to end.
   */
  static boolean explains(Throwable cause, Throwable effect) {
    return Causes.include(effect, PeerFailedException.class)
        && Stream.of(
                PeerFailedException.class, CancelledException.class, InterruptedException.class)
            .noneMatch(type -> Causes.include(cause, type));
  }

  static ParleyException exception(JobFailure failure) {
    return new ParleyException(String.valueOf(failure.getMessage()), failure.getCause());
  }

  /** For what fails before it has an operation. */
  static ParleyException exception(String call, Failure failure) {
    return exception(call, failure, failure.cause());
  }

  private static ParleyException exception(
      Endpoint endpoint, Operation operation, Failure failure) {
    if (failure.kind() == Failure.Kind.TRUNCATED) {
      return new TruncatedException(
              operation.describe() + " failed: " + failure.message(), status(operation))
          .because(failure);
    }
    return exception(
        operation.describe(),
        failure,
        failure.cause() != null ? failure.cause() : endpoint.messenger().supervisor.crashCause());
  }

  private static ParleyException exception(
      String call, Failure failure, @Nullable Throwable cause) {
    String message = call + " failed: " + failure.message();
    ParleyException exception =
        switch (failure.kind()) {
          case PEER_FAILED -> new PeerFailedException(message, failure.rank());
          case REVOKED -> new RevokedException(message);
          case DEADLINE -> new DeadlineException(message);
          case TYPE_MISMATCH -> new TypeMismatchException(message);
          case CANCELLED -> new CancelledException(message);
          case MISMATCH -> new CollectiveMismatchException(message);
          case TRUNCATED, OTHER -> new ParleyException(message, cause);
        };
    return exception.because(failure);
  }
}
