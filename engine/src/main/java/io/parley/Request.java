package io.parley;

import static java.util.Objects.requireNonNull;

import io.parley.internal.request.Operation;
import io.parley.internal.runtime.AnyOf;
import io.parley.internal.runtime.Driver;
import io.parley.internal.runtime.Endings;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.WaitObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.OptionalInt;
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
      List<Operation> operations = requests.stream().map(request -> request.operation).toList();
      awaitNews(endpoint, new AnyOf(operations));
      if (operations.stream().noneMatch(Operation::hasEnded)) {
        operations.forEach(operation -> Outcomes.check(endpoint, operation));
      }
    }
  }

  /**
   * The index of each of a rank's requests, once, in the order in which they end, well or badly.
   * Those that have ended already come first, in the list's order. The iterator's {@code next}
   * blocks and throws as {@link #awaitAny} does, and may be called again after that.
   *
   * @throws IllegalArgumentException if they are not all of one rank
   */
  public static Iterable<Integer> asTheyEnd(List<Request> requests) {
    if (requests.isEmpty()) {
      return List.of();
    }
    Endpoint endpoint = requests.getFirst().endpoint;
    if (requests.stream().anyMatch(request -> request.endpoint != endpoint)) {
      throw new IllegalArgumentException("asTheyEnd takes the requests of one rank");
    }
    List<Operation> operations = requests.stream().map(request -> request.operation).toList();
    return () ->
        new Iterator<>() {
          private final Endings endings = endpoint.locked(() -> new Endings(operations));
          private int left = operations.size();

          @Override
          public boolean hasNext() {
            return left > 0;
          }

          @Override
          public Integer next() {
            if (left == 0) {
              throw new NoSuchElementException("all the requests have ended");
            }
            int index = awaitNext(endpoint, endings);
            left--;
            return index;
          }
        };
  }

  private static int awaitNext(Endpoint endpoint, Endings endings) {
    endpoint.driver().endBurst();
    while (true) {
      OptionalInt index = endpoint.locked(endings::poll);
      if (index.isPresent()) {
        return index.getAsInt();
      }
      awaitNews(endpoint, endings.next());
      endpoint
          .locked(endings::obstacle)
          .ifPresent(
              obstructed -> {
                if (!obstructed.hasEnded()) {
                  Outcomes.check(endpoint, obstructed);
                }
              });
    }
  }

  /** Waits for an operation that only watches others, and leaves those pending whatever happens. */
  private static void awaitNews(Endpoint endpoint, Operation any) {
    try {
      if (!endpoint.start(any).hasEnded()) {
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
