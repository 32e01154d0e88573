package io.parley;

import static java.util.Objects.requireNonNull;

import io.parley.internal.request.Operation;
import io.parley.internal.runtime.AnyOf;
import io.parley.internal.runtime.Driver;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.WaitObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * An operation under way. Until it has ended, do not write to its send buffer or touch its receive
 * buffer. It advances whether or not anyone waits. Any thread may use it.
 */
public final class Request {
  private static final Duration LONGEST = Duration.ofNanos(Driver.FOREVER);

  private final Endpoint endpoint;
  private final Operation operation;

  Request(Endpoint endpoint, Operation started) {
    this.endpoint = endpoint;
    this.operation = started;
  }

  /**
   * Blocks until all have ended, and only then throws the first failure. One failure of each of a
   * few other causes is suppressed in it; {@link #await()} tells any one request's outcome.
   *
   * @return their statuses, in the same order
   */
  public static List<Status> awaitAll(List<Request> requests) {
    var statuses = new ArrayList<Status>(requests.size());
    Failures failures = null;
    boolean deadlocked = false;
    for (Request request : requests) {
      request.endpoint.driver().endBurst();
      try {
        // Otherwise each request would wait for a report of its own on the same deadlock.
        if (deadlocked) {
          request.endpoint.abandon(request.operation);
        }
        Outcomes.complete(request.endpoint, request.operation);
        statuses.add(Outcomes.status(request.operation));
      } catch (ParleyException failure) {
        deadlocked |= failure instanceof DeadlockException;
        failures = failures == null ? new Failures() : failures;
        failures.add(failure);
      }
    }
    if (failures != null) {
      failures.throwFirst();
    }
    return Collections.unmodifiableList(statuses);
  }

  /** As {@link #awaitAll(List)}. */
  public static List<Status> awaitAll(Request... requests) {
    return awaitAll(Arrays.asList(requireNonNull(requests, "requests")));
  }

  /**
   * Blocks until one of a rank's requests has ended, well or badly. An interrupt throws {@link
   * CancelledException} and leaves all of them pending.
   *
   * @return the first index of one that has, or -1 for an empty list
   * @throws IllegalArgumentException if those up to that index are not all of one rank
   */
  public static int awaitAny(List<Request> requests) {
    if (requests.isEmpty()) {
      return -1;
    }
    Endpoint endpoint = requests.getFirst().endpoint;
    endpoint.driver().endBurst();
    while (true) {
      int index = 0;
      for (Request request : requests) {
        if (request.endpoint != endpoint) {
          throw new IllegalArgumentException("awaitAny takes the requests of one rank");
        } else if (request.operation.hasEnded()) {
          return index;
        }
        index++;
      }
      awaitSettled(endpoint, requests.stream().map(request -> request.operation).toList());
    }
  }

  /** Returns when one may have ended, and throws if one has only met an obstacle. */
  private static void awaitSettled(Endpoint endpoint, List<Operation> operations) {
    AnyOf any = endpoint.start(new AnyOf(operations));
    try {
      if (!any.hasEnded()) {
        endpoint.driver().await(any, Driver.FOREVER);
      }
    } catch (WaitObserver.Deadlock deadlock) {
      throw new DeadlockException(String.valueOf(deadlock.getMessage()));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancelledException("the wait for " + any.describe() + " was interrupted");
    } finally {
      endpoint.cancel(any);
    }
    if (operations.stream().noneMatch(Operation::hasEnded)) {
      operations.forEach(operation -> Outcomes.check(endpoint, operation));
    }
  }

  /**
   * Blocks until it has ended. An interrupt cancels the request if it still can, and stays set.
   *
   * @throws ParleyException if it failed. Only a receive from {@link Communicator#ANY_SOURCE} can
   *     still be pending then: it reports a dead rank, but a live one may yet match it.
   */
  public Status await() {
    return awaitNanos(Driver.FOREVER);
  }

  /**
   * As {@link #await()}, within a limit.
   *
   * @throws DeadlineException at the limit, leaving the request pending
   */
  public Status await(Duration limit) {
    return awaitNanos(
        limit.isNegative() ? 0 : limit.compareTo(LONGEST) > 0 ? Driver.FOREVER : limit.toNanos());
  }

  /** Whether it has ended, well or badly. Makes progress, but never blocks. */
  public boolean isDone() {
    endpoint.driver().endBurst();
    if (!operation.hasEnded()) {
      endpoint.driver().poll();
    }
    return operation.hasEnded();
  }

  /**
   * Cancels a receive that is not matched, or a send of which nothing has left. A send that waits
   * for its receive is asked back from the peer; {@link #await()} then tells whether it was
   * cancelled or delivered. Never blocks.
   *
   * @return true only if it is cancelled now
   */
  public boolean cancel() {
    return endpoint.cancel(operation);
  }

  /**
   * Completes as {@link #await()} would, on a thread that is not driving the rank. Never blocks.
   * Cancelling the stage does not cancel the request.
   */
  public CompletionStage<Status> toCompletionStage() {
    return Outcomes.stage(endpoint, operation, () -> Outcomes.status(operation));
  }

  @Override
  public String toString() {
    return operation.describe() + (operation.hasEnded() ? " (ended)" : " (pending)");
  }

  private Status awaitNanos(long timeoutNs) {
    endpoint.driver().endBurst();
    while (!operation.hasEnded()) {
      if (!Outcomes.await(endpoint, operation, timeoutNs)) {
        throw new DeadlineException(
            operation.describe() + " is still pending after " + timeoutNs / 1_000_000 + " ms");
      }
      Outcomes.check(endpoint, operation);
    }
    Outcomes.check(endpoint, operation);
    return Outcomes.status(operation);
  }
}
