package mpi;

import static java.util.Objects.requireNonNull;

import io.parley.CancelledException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A send or receive under way. It advances by itself, and becomes inactive when a call completes
 * it. Calls on an array pass over entries that are inactive or null.
 */
public class Request {
  @Nullable Transfer active;
  private volatile boolean cancelling;

  Request(@Nullable Transfer active) {
    this.active = active;
  }

  /** Blocks until it has completed. An inactive request gives an empty status. */
  public Status Wait() {
    Transfer transfer = active;
    if (transfer == null) {
      return new Status();
    }
    try {
      return transfer.await();
    } catch (RuntimeException failure) {
      if (cancelling && failure instanceof CancelledException) {
        transfer.whenCancelled().run();
        return new Status(true);
      }
      throw transfer.comm().report(failure);
    } finally {
      // A receive from any source may report a dead rank and stay pending.
      if (transfer.request().isDone()) {
        active = null;
        cancelling = false;
      }
    }
  }

  /** As {@link #Wait}, but null if it is still under way. */
  public @Nullable Status Test() {
    return isPending() ? null : Wait();
  }

  /** Withdraws it if it still can. Complete it as usual, and ask {@link Status#Test_cancelled}. */
  public void Cancel() {
    Transfer transfer = active;
    if (transfer != null) {
      cancelling = true;
      transfer.request().cancel();
    }
  }

  /** Lets it finish with nobody waiting. */
  public void Free() {
    Transfer transfer = active;
    active = null;
    if (transfer != null) {
      CompletionStage<Status> _ =
          transfer.request().toCompletionStage().thenApply(transfer.finish());
    }
  }

  /** Whether it has been completed or freed. */
  public boolean Is_null() {
    return active == null;
  }

  /** Blocks until one has completed. If none is active, the index is {@link MPI#UNDEFINED}. */
  public static Status Waitany(@Nullable Request[] requests) {
    int index = awaitAny(requests);
    return index == MPI.UNDEFINED ? new Status() : complete(requests, index);
  }

  /** As {@link #Waitany}, but null if all that are active are still under way. */
  public static @Nullable Status Testany(@Nullable Request[] requests) {
    int[] active = activeIn(requests);
    for (int index : active) {
      if (!isPending(requests[index])) {
        return complete(requests, index);
      }
    }
    return active.length == 0 ? new Status() : null;
  }

  /** Blocks until all have completed, or one has failed. */
  public static Status[] Waitall(@Nullable Request[] requests) {
    var statuses = new Status[requests.length];
    Arrays.setAll(statuses, index -> complete(requests, index));
    return statuses;
  }

  /** As {@link #Waitall}, but completes none and gives null if any is still under way. */
  public static Status @Nullable [] Testall(@Nullable Request[] requests) {
    for (Request request : requests) {
      if (isPending(request)) {
        return null;
      }
    }
    return Waitall(requests);
  }

  /** Blocks until one has completed, and gives all that have; none if none is active. */
  public static Status[] Waitsome(@Nullable Request[] requests) {
    awaitAny(requests);
    return Testsome(requests);
  }

  /** As {@link #Waitsome}, but gives none if all that are active are still under way. */
  public static Status[] Testsome(@Nullable Request[] requests) {
    return Arrays.stream(activeIn(requests))
        .filter(index -> !isPending(requests[index]))
        .mapToObj(index -> complete(requests, index))
        .toArray(Status[]::new);
  }

  private boolean isPending() {
    Transfer transfer = active;
    return transfer != null && !transfer.request().isDone();
  }

  private static boolean isPending(@Nullable Request request) {
    return request != null && request.isPending();
  }

  private static @Nullable Transfer transferOf(@Nullable Request request) {
    return request == null ? null : request.active;
  }

  private static int[] activeIn(@Nullable Request[] requests) {
    return IntStream.range(0, requests.length)
        .filter(index -> transferOf(requests[index]) != null)
        .toArray();
  }

  private static int awaitAny(@Nullable Request[] requests) {
    int[] active = activeIn(requests);
    if (active.length == 0) {
      return MPI.UNDEFINED;
    }
    List<Transfer> transfers =
        Arrays.stream(active)
            .mapToObj(index -> requireNonNull(transferOf(requests[index])))
            .toList();
    return transfers
        .getFirst()
        .comm()
        .call(
            () ->
                active[
                    io.parley.Request.awaitAny(
                        transfers.stream().map(Transfer::request).toList())]);
  }

  private static Status complete(@Nullable Request[] requests, int index) {
    Request request = requests[index];
    Status status = request == null ? new Status() : request.Wait();
    status.index = index;
    return status;
  }
}
