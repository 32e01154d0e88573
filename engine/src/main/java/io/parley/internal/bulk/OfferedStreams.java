package io.parley.internal.bulk;

import static java.util.Objects.requireNonNull;

import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.NodeId;
import io.parley.internal.cluster.Refusal;
import io.parley.internal.util.Encoding;
import io.parley.internal.util.Hmac;
import java.io.DataInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.agrona.CloseHelper;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.SinkQueueWithCancel;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The streams that a node has on offer. A reader pulls one batch at a time, and the source fills
 * the next meanwhile. Thread-safe.
 */
public final class OfferedStreams {
  private static final Logger LOG = LoggerFactory.getLogger(OfferedStreams.class);

  /**
   * An idle source answers with no elements after this, since a call holds up forgetting later
   * ones.
   */
  private static final long POLL_SECONDS = 2;

  private static final class Offered {
    final SinkQueueWithCancel<List<ByteString>> batches;

    /** The batch that has been asked for, and not yet given out. */
    @Nullable CompletableFuture<Optional<List<ByteString>>> next;

    Parcels.@Nullable Outgoing lent;
    @Nullable NodeId readerNode;
    long reader;

    Offered(SinkQueueWithCancel<List<ByteString>> batches) {
      this.batches = batches;
    }
  }

  private final ActorSystem<?> system;
  private final ClusterNode node;
  private final Parcels parcels;
  private final Transfers transfers;

  /** By secret. This object's lock guards it and its entries. */
  private final Map<String, Offered> open = new HashMap<>();

  OfferedStreams(ActorSystem<?> system, ClusterNode node, Parcels parcels, Transfers transfers) {
    this.system = system;
    this.node = node;
    this.parcels = parcels;
    this.transfers = transfers;
  }

  /** Runs the source. */
  public StreamKey offer(Source<ByteString, ?> source) {
    var offered =
        new Offered(
            source
                .<List<ByteString>>batchWeighted(
                    ElementBatch.BYTES,
                    ElementBatch::weightOf,
                    first -> new ArrayList<>(List.of(first)),
                    (batch, element) -> {
                      batch.add(element);
                      return batch;
                    })
                .runWith(
                    Sink.<List<ByteString>>queue().addAttributes(Attributes.inputBuffer(1, 1)),
                    system));
    String secret = Hmac.newKey();
    synchronized (this) {
      open.put(secret, offered);
    }
    Cancellable _ =
        system
            .scheduler()
            .scheduleOnce(
                node.settings.streamTimeout, () -> expire(secret), system.executionContext());
    return new StreamKey(node.id, secret);
  }

  /** {@code named} turns a failure into the exception that the source fails with. */
  public Source<ByteString, NotUsed> source(StreamKey key, UnaryOperator<Throwable> named) {
    return Source.<List<ByteString>, StreamPuller>unfoldResourceAsync(
            () ->
                CompletableFuture.completedFuture(new StreamPuller(node, parcels, transfers, key)),
            puller -> puller.next(named),
            StreamPuller::close)
        .mapConcat(batch -> batch);
  }

  /** Blocks. Answers with a batch, or at the end with nothing. */
  ByteString pull(NodeId caller, DataInput request) throws IOException {
    String secret = request.readUTF();
    CompletableFuture<Optional<List<ByteString>>> next =
        nextBatch(secret, caller, request.readLong());
    try {
      return answer(secret, next.get(POLL_SECONDS, TimeUnit.SECONDS), true);
    } catch (TimeoutException | InterruptedException _) {
      return answer(secret, Optional.of(List.of()), false);
    } catch (ExecutionException failure) {
      drop(secret);
      throw new Refusal("the stream failed", requireNonNull(failure.getCause()));
    }
  }

  ByteString drop(DataInput request) throws IOException {
    String secret = request.readUTF();
    long reader = request.readLong();
    synchronized (this) {
      Offered offered = open.get(secret);
      if (offered != null && (offered.readerNode == null || offered.reader == reader)) {
        drop(secret);
      }
    }
    return ByteString.emptyByteString();
  }

  void dropThoseReadBy(NodeId gone) {
    dropWhere(offered -> gone.equals(offered.readerNode));
  }

  void dropAll() {
    dropWhere(_ -> true);
  }

  synchronized boolean areBeingRead() {
    return open.values().stream().anyMatch(offered -> offered.readerNode != null);
  }

  private synchronized CompletableFuture<Optional<List<ByteString>>> nextBatch(
      String secret, NodeId caller, long reader) {
    Offered offered = find(secret);
    if (offered.readerNode != null && offered.reader != reader) {
      throw new Refusal("the stream has a reader already, and can have only one");
    }
    offered.readerNode = caller;
    offered.reader = reader;
    CloseHelper.close(offered.lent);
    offered.lent = null;
    if (offered.next == null) {
      offered.next = offered.batches.pull().toCompletableFuture();
    }
    return offered.next;
  }

  private synchronized ByteString answer(
      String secret, Optional<List<ByteString>> batch, boolean taken) {
    Offered offered = find(secret);
    offered.next = taken ? null : offered.next;
    Parcels.Outgoing parcel =
        batch.map(elements -> parcels.pack(ElementBatch.of(elements))).orElse(null);
    offered.lent = parcel;
    if (parcel == null) {
      drop(secret);
      return ByteString.emptyByteString();
    }
    return ByteString.fromArrayUnsafe(Encoding.toBytes(parcel::write));
  }

  private Offered find(String secret) {
    Offered offered = open.get(secret);
    if (offered == null) {
      throw new Refusal(
          "the stream was read or cancelled before, or found no reader within"
              + " parley.stream-timeout, or the reference is not one that its owner made");
    }
    return offered;
  }

  private synchronized void expire(String secret) {
    Offered offered = open.get(secret);
    if (offered != null && offered.readerNode == null) {
      LOG.warn(
          "An offered stream found no reader within {} ms (parley.stream-timeout), and is"
              + " cancelled",
          node.settings.streamTimeout.toMillis());
      drop(secret);
    }
  }

  private synchronized void dropWhere(Predicate<Offered> which) {
    Map.copyOf(open)
        .forEach(
            (secret, offered) -> {
              if (which.test(offered)) {
                drop(secret);
              }
            });
  }

  private synchronized void drop(String secret) {
    Offered offered = open.remove(secret);
    if (offered != null) {
      offered.batches.cancel();
      CloseHelper.close(offered.lent);
    }
  }
}
