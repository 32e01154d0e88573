package io.parley.internal.bulk;

import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.Refusal;
import io.parley.internal.group.Failure;
import io.parley.internal.rdma.Secrets;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** One reader of an offered stream. */
final class StreamPuller {
  private final ClusterNode node;
  private final Parcels parcels;
  private final Transfers transfers;
  private final StreamKey key;
  private final long id = Secrets.one();

  /** Both are guarded by this object. */
  private Transfers.@Nullable Ticket ticket;

  private boolean closed;

  StreamPuller(ClusterNode node, Parcels parcels, Transfers transfers, StreamKey key) {
    this.node = node;
    this.parcels = parcels;
    this.transfers = transfers;
    this.key = key;
  }

  /** Empty at the end. A batch has no elements if the source has been idle. */
  CompletionStage<Optional<List<ByteString>>> next(UnaryOperator<Throwable> named) {
    var batch = new CompletableFuture<Optional<List<ByteString>>>();
    Transfers.THREADS.execute(
        () -> {
          try {
            batch.complete(pull());
          } catch (IOException | RuntimeException | Error failure) {
            end(true);
            batch.completeExceptionally(named.apply(failure));
          }
        });
    return batch;
  }

  /** Does not wait for the owner, which may have gone. */
  CompletionStage<Done> close() {
    end(false);
    CompletableFuture<ByteString> _ = call(Bulk.Verb.DROP);
    return CompletableFuture.completedFuture(Done.done());
  }

  private Optional<List<ByteString>> pull() throws IOException {
    Transfers.Ticket begun = begin();
    ByteString answer = Refusal.await(call(Bulk.Verb.PULL));
    if (answer.isEmpty()) {
      return Optional.empty();
    }
    var in = new DataInputStream(answer.iterator().asInputStream());
    List<ByteString> elements = ElementBatch.elementsOf(parcels.unpack(in.readLong(), in));
    begun.bytes.addAndGet(elements.stream().mapToLong(ByteString::size).sum());
    return Optional.of(elements);
  }

  private CompletableFuture<ByteString> call(Bulk.Verb verb) {
    ByteString request =
        verb.request(
            out -> {
              out.writeUTF(key.secret());
              out.writeLong(id);
            });
    // A drop need not wait for a pull, so each verb has a lane.
    return node.call(key.owner().address(), List.of(id, verb), request);
  }

  private synchronized Transfers.Ticket begin() {
    if (closed) {
      throw new Refusal(Failure.CANCELLED);
    } else if (ticket == null) {
      ticket = transfers.begin(Transfers.Kind.STREAM);
    }
    return ticket;
  }

  private synchronized void end(boolean failed) {
    closed = true;
    if (ticket != null) {
      ticket.end(failed);
    }
  }
}
