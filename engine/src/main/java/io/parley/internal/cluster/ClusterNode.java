package io.parley.internal.cluster;

import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.Layout;
import io.parley.internal.net.Network;
import io.parley.internal.rdma.Secrets;
import io.parley.internal.request.Contexts;
import io.parley.internal.request.Operation;
import io.parley.internal.runtime.ActorHost;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.runtime.Teardown;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Threads;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.Cluster;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Parley's part in one actor system. Its data plane starts at first need, off the caller's thread.
 */
public final class ClusterNode {
  /** A roster with as many contacts must fit in one of Artery's frames. */
  public static final int MAX_GROUP_SIZE = 512;

  static final Failure STOPPING = Failure.of("the actor system is shutting down");

  private static final Logger LOG = LoggerFactory.getLogger(ClusterNode.class);

  /** Carries a failure through a future, for the API to turn into one of its exceptions. */
  public static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final transient Failure failure;

    Refusal(Failure failure) {
      super(failure.message(), null, false, false);
      this.failure = failure;
    }
  }

  /** A fetch under way. */
  public record Started(Endpoint endpoint, Operation operation) {}

  public final OpenOffers offers;
  final NodeId id;
  final Settings settings;
  final Pauses pauses;
  private final ActorSystem<?> system;
  private final Supplier<Network.Options> network;
  private final int jobRank;

  /** What the other ranks of a job across hosts are waiting for. */
  final StallStore stalls = StallStore.inMemory();

  private final ActorRef<ControlActor.Command> control;
  private final CompletableFuture<DataPlane> dataPlane = new CompletableFuture<>();
  private final AtomicBoolean claimed = new AtomicBoolean();
  private final NodeBean bean = new NodeBean(this);

  /** In an application's actor system. */
  public static ClusterNode embeddedIn(ActorSystem<?> system) {
    if (!system.settings().classicSettings().HasCluster()) {
      throw new IllegalStateException(
          "Parley.get needs a cluster; set pekko.actor.provider = cluster, or use Parley.run for"
              + " ranks in one JVM");
    }
    Settings settings = Settings.of(system.settings().config());
    return new ClusterNode(
        system,
        settings,
        () -> ArteryNetwork.optionsOf(system, settings),
        Endpoints.NO_RANK,
        Pauses.UNKNOWN);
  }

  ClusterNode(
      ActorSystem<?> system,
      Settings settings,
      Supplier<Network.Options> network,
      int jobRank,
      Pauses pauses) {
    this.pauses = pauses;
    this.jobRank = jobRank;
    this.system = system;
    this.settings = settings;
    this.network = network;
    this.id = NodeId.of(Cluster.get(system).selfUniqueAddress());
    this.offers = new OpenOffers(id);
    this.control =
        system.systemActorOf(ControlActor.create(this), ControlActor.NAME, Props.empty());
    CoordinatedShutdown shutdown = CoordinatedShutdown.get(system);
    // After the application's own tasks, and while the cluster can still be reached.
    String phase = CoordinatedShutdown.PhaseBeforeClusterShutdown();
    Duration allowed = Duration.ofNanos(shutdown.timeout(phase).toNanos()).dividedBy(3);
    shutdown.addTask(phase, "parley-stop", () -> stop(teardown -> teardown.close(allowed)));
    Adapter.toClassic(system)
        .registerOnTermination((Runnable) () -> stop(Teardown::outlive).join());
  }

  /** The rank is -1 for any. {@code founder} runs under the endpoint's lock. */
  public <T> CompletionStage<T> join(
      String group, int size, int rank, BiFunction<Endpoint, Group, T> founder) {
    return started()
        .thenCompose(
            running -> {
              Endpoint endpoint = running.endpoint;
              Contexts contexts = endpoint.messenger().contexts;
              var outcome = new CompletableFuture<Rosters.Outcome>();
              endpoint.run(contexts::expect);
              var bid = new Control.Bid(id, group, Secrets.one(), size, rank, running.contact());
              control.tell(new ControlActor.Join(running, bid, outcome::complete));
              return outcome
                  .thenApplyAsync(
                      ended ->
                          switch (ended) {
                            case Rosters.Failed(var failure) -> throw new Refusal(failure);
                            case Rosters.Formed(var roster) -> {
                              Group formed = running.groupOf(roster);
                              LOG.debug(
                                  "Joined group {} as rank {} of {}", group, formed.rank(), size);
                              yield endpoint.locked(() -> founder.apply(endpoint, formed));
                            }
                          },
                      endpoint.driver()::callBack)
                  .whenComplete((_, _) -> endpoint.run(contexts::stopExpecting));
            });
  }

  public CompletionStage<Started> fetch(Capability capability, Layout into) {
    return started()
        .thenCompose(
            running -> {
              Supplier<Started> start =
                  () -> new Started(running.endpoint, running.startFetch(capability, into));
              if (running.knows(capability.owner().id())) {
                return CompletableFuture.completedFuture(start.get());
              }
              var meeting = new CompletableFuture<@Nullable String>();
              control.tell(new ControlActor.Meet(running, capability.owner(), meeting));
              return meeting.thenApplyAsync(
                  problem -> {
                    if (problem != null) {
                      throw new Refusal(
                          new Failure(
                              Failure.Kind.PEER_FAILED,
                              -1,
                              "its owner (" + capability.owner().id() + ") " + problem));
                    }
                    return start.get();
                  },
                  running.endpoint.driver()::callBack);
            });
  }

  /** Starts the data plane if need be. */
  public void start(Consumer<DataPlane> then) {
    CompletableFuture<?> _ = started().thenAccept(then);
  }

  /** Does nothing unless the data plane is running. */
  void whenStarted(Consumer<DataPlane> action) {
    if (claimed.get()) {
      CompletableFuture<?> _ = dataPlane.thenAccept(action);
    }
  }

  /** A store whose posts also go to every other node. */
  StallStore stallStore() {
    return new StallStore() {
      @Override
      public void post(int rank, byte[] stall) {
        stalls.post(rank, stall);
        control.tell(
            new ControlActor.Broadcast(
                new Control.Stalled(id, rank, Base64.getEncoder().encodeToString(stall))));
      }

      @Override
      public byte[] read(int rank) {
        return stalls.read(rank);
      }
    };
  }

  Optional<DataPlane> running() {
    return Optional.ofNullable(
        dataPlane.state() == Future.State.SUCCESS ? dataPlane.resultNow() : null);
  }

  private CompletableFuture<DataPlane> started() {
    if (running().filter(running -> running.endpoint.isClosed()).isPresent()) {
      return CompletableFuture.failedFuture(new Refusal(STOPPING));
    }
    if (!claimed.getAndSet(true)) {
      Threads.daemon("parley-start", this::startDataPlane);
    }
    return dataPlane;
  }

  private void startDataPlane() {
    try {
      var started =
          new DataPlane(
              id,
              new ActorHost(Adapter.toClassic(system), ActorHost.THROUGHPUT),
              settings,
              network.get(),
              jobRank,
              offers,
              pauses);
      bean.register();
      dataPlane.complete(started);
    } catch (RuntimeException | LinkageError failure) {
      LOG.error("Parley could not start", failure);
      dataPlane.completeExceptionally(
          new Refusal(Failure.of("Parley could not start: " + failure.getMessage(), failure)));
    }
  }

  /**
   * Tells every node that this one has closed in good order, since few may have a channel to it.
   */
  CompletableFuture<Done> announceLeaving() {
    var told = new CompletableFuture<Done>();
    control.tell(new ControlActor.Leave(told));
    return told.completeOnTimeout(Done.done(), 1, TimeUnit.SECONDS);
  }

  CompletableFuture<Done> stop(Consumer<Teardown> how) {
    control.tell(new ControlActor.Stop());
    if (!claimed.getAndSet(true)) {
      dataPlane.completeExceptionally(new Refusal(STOPPING));
    }
    return dataPlane.handleAsync(
        (running, _) -> {
          if (running != null) {
            bean.unregister();
            how.accept(running.endpoint.teardown());
          }
          return Done.done();
        },
        Thread.ofPlatform().name("parley-stop").daemon()::start);
  }
}
