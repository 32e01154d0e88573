package io.parley;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.parley.internal.bulk.Transfers;
import io.parley.internal.cluster.ClusterNode;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.apache.pekko.actor.typed.ActorSystem;

/**
 * An actor system's Parley, as Micrometer's meters. Their names begin with {@code parley.}, and
 * each has the tag {@code node}. The application must bring {@code micrometer-core}.
 */
public final class ParleyMetrics implements MeterBinder {
  private static final List<String> PROTOCOLS = List.of("eager", "streamed", "get", "put");
  private static final List<String> CHANNEL_STATES =
      List.of("connecting", "connected", "backlogged", "closing", "closed", "failed");

  private final ClusterNode node;
  private final Transfers transfers;

  /** Throws as {@link Parley#get}. */
  public ParleyMetrics(ActorSystem<?> system) {
    Parley parley = Parley.get(system);
    this.node = parley.node;
    this.transfers = parley.bulk.transfers;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    Tags tags = Tags.of("node", node.id.toString());
    for (String protocol : PROTOCOLS) {
      FunctionCounter.builder("parley.bytes", node, counter("bytes." + protocol))
          .description("Payload sent or received on Parley's links and through remote memory")
          .baseUnit("bytes")
          .tags(tags.and("protocol", protocol))
          .register(registry);
    }
    FunctionCounter.builder("parley.offers.unfetched", node, counter("offers.unfetched"))
        .description("Offers that ended without any fetch")
        .tags(tags)
        .register(registry);
    for (String level : List.of("offers.open", "offers.bytes", "requests.open")) {
      Gauge.builder("parley." + level, node, counter(level)).tags(tags).register(registry);
    }
    for (String state : CHANNEL_STATES) {
      Gauge.builder(
              "parley.channels",
              node,
              own -> Collections.frequency(own.channelStates().values(), state))
          .description("Nodes whose channel is in this state")
          .tags(tags.and("state", state))
          .register(registry);
    }
    for (Transfers.Kind kind : Transfers.Kind.values()) {
      bindTransfers(registry, kind, tags.and("kind", kind.name().toLowerCase(Locale.ROOT)));
    }
  }

  private void bindTransfers(MeterRegistry registry, Transfers.Kind kind, Tags tags) {
    Timer durations =
        Timer.builder("parley.transfers")
            .description("Transfers that succeeded, from their call to their end")
            .tags(tags)
            .register(registry);
    Counter moved =
        Counter.builder("parley.transfers.bytes").baseUnit("bytes").tags(tags).register(registry);
    Counter failures = Counter.builder("parley.transfers.failures").tags(tags).register(registry);
    transfers.listen(
        (ended, bytes, elapsedNs, failed) -> {
          if (ended == kind) {
            moved.increment((double) bytes);
            if (failed) {
              failures.increment();
            } else {
              durations.record(Duration.ofNanos(elapsedNs));
            }
          }
        });
  }

  private static ToDoubleFunction<ClusterNode> counter(String key) {
    return node -> node.counters().getOrDefault(key, 0L);
  }
}
