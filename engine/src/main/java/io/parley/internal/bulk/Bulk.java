package io.parley.internal.bulk;

import io.parley.internal.cluster.Capability;
import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.NodeId;
import io.parley.internal.cluster.Refusal;
import io.parley.internal.cluster.Services;
import io.parley.internal.lending.Lending;
import io.parley.internal.util.Encoding;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.util.ByteString;

/** What a node does for its application's actors. Thread-safe. */
public final class Bulk implements Services {
  /** The first word of a call. */
  enum Verb {
    DELIVER,
    PULL,
    DROP;

    ByteString request(Encoding rest) {
      return ByteString.fromArrayUnsafe(
          Encoding.toBytes(
              out -> {
                out.writeUTF(name());
                rest.write(out);
              }));
    }
  }

  public final Transfers transfers = new Transfers();
  public final OpenOffers offers;
  public final Outbox outbox;
  public final OfferedStreams streams;

  private final ClusterNode node;
  private final Deliveries deliveries;

  public Bulk(ActorSystem<?> system, ClusterNode node) {
    this.node = node;
    this.offers = new OpenOffers(system, node);
    var parcels = new Parcels(node, offers);
    this.outbox = new Outbox(system, node, parcels, transfers);
    this.deliveries = new Deliveries(system, node, parcels, transfers);
    this.streams = new OfferedStreams(system, node, parcels, transfers);
  }

  @Override
  public void honour(ByteBuffer claim, Lending.Borrower borrower) {
    offers.honour(claim, borrower);
  }

  @Override
  public ByteString answer(NodeId caller, ByteString request) {
    var in = new DataInputStream(request.iterator().asInputStream());
    try {
      return switch (Verb.valueOf(in.readUTF())) {
        case DELIVER -> deliveries.deliver(in);
        case PULL -> streams.pull(caller, in);
        case DROP -> streams.drop(in);
      };
    } catch (IOException malformed) {
      throw new Refusal("a call cannot be understood", malformed);
    }
  }

  @Override
  public void onVerdict(NodeId gone) {
    streams.dropThoseReadBy(gone);
  }

  @Override
  public void drain(long deadlineNs) {
    transfers.refuseNew();
    offers.refuseNewFetches();
    while ((transfers.areUnderWay() || offers.areBeingFetched() || streams.areBeingRead())
        && System.nanoTime() - deadlineNs < 0) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
    }
  }

  @Override
  public void close() {
    transfers.refuseNew();
    streams.dropAll();
    offers.closeAll();
  }

  @Override
  public Map<String, Long> counters() {
    return offers.counters();
  }

  /** Not yet started. */
  public Download download(Capability capability) {
    return new Download(node, capability);
  }
}
