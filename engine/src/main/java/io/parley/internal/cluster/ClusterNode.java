package io.parley.internal.cluster;

import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.link.Sessions;
import io.parley.internal.net.Network;
import io.parley.internal.rdma.Secrets;
import io.parley.internal.request.Contexts;
import io.parley.internal.request.Survey;
import io.parley.internal.runtime.ActorHost;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.runtime.Teardown;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Threads;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Parley's part in one actor system. Its data plane starts at first need, off the caller's thread.
 */
public final class ClusterNode {
  /** A roster with as many contacts must fit in one of Artery's frames. */
  public static final int MAX_GROUP_SIZE = 512;

  public static final Failure STOPPING = Failure.of("the actor system is shutting down");

  private static final Logger LOG = LoggerFactory.getLogger(ClusterNode.class);

  /** After the application's own tasks, and while the cluster can still be reached. */
  private static final String PHASE = CoordinatedShutdown.PhaseBeforeClusterShutdown();

  private static final Duration LONGEST_GOODBYES = Duration.ofMillis(400);

  public final NodeId id;
  public final Settings settings;

  final Members members;

  /** What the other ranks of a job across hosts are waiting for. */
  final StallStore stalls = StallStore.inMemory();

  private final ActorSystem<?> system;
  private final Supplier<Network.Options> network;
  private final int jobRank;
  private final CompletableFuture<Services> services = new CompletableFuture<>();
  private final ActorRef<ControlActor.Command> control;
  private final NodeBean bean = new NodeBean(this);

  /** The latest try to start it, if any. Written under this object's lock. */
  private volatile @Nullable CompletableFuture<DataPlane> dataPlane;

  /** What the control actor is to complete, and cannot once its system has ended. */
  private final Set<CompletableFuture<?>> awaited =
      Collections.newSetFromMap(new IdentityHashMap<>());

  private boolean stopped;
  private String lastProblem = "";

  /** In an application's actor system. Call {@link #serve} next. */
  public static ClusterNode embeddedIn(ActorSystem<?> system) {
    Settings settings = Settings.of(system.settings().config());
    return new ClusterNode(
        system, settings, () -> ArteryNetwork.optionsOf(system, settings), Endpoints.NO_RANK);
  }

  ClusterNode(
      ActorSystem<?> system, Settings settings, Supplier<Network.Options> network, int jobRank) {
    this.jobRank = jobRank;
    this.system = system;
    this.settings = settings;
    this.network = network;
    this.members = new Members(system);
    this.id = members.identifySelf();
    this.control =
        system.systemActorOf(ControlActor.create(this), ControlActor.NAME, Props.empty());
  }

  public void serve(Services provided) {
    services.complete(provided);
    CoordinatedShutdown shutdown = CoordinatedShutdown.get(system);
    Duration allowed = Duration.ofNanos(shutdown.timeout(PHASE).toNanos());
    shutdown.addTask(
        PHASE,
        "parley-stop",
        () ->
            CompletableFuture.supplyAsync(
                () -> shutDown(allowed), Thread.ofPlatform().name("parley-stop").daemon()::start));
    Adapter.toClassic(system)
        .registerOnTermination(
            (Runnable) () -> Threads.uninterrupted(() -> stop(Teardown::outlive)));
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
              control.tell(new ControlActor.Join(bid, outcome::complete));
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

  /**
   * The peer of a session that the owner has agreed to. Completing the future gives the wait up.
   *
   * @param patient whether to wait for a node that the cluster finds unreachable
   */
  public CompletableFuture<Integer> meet(
      DataPlane running, Capability.Owner owner, boolean patient) {
    var peer = new CompletableFuture<Integer>();
    int agreed = running.agreedPeerOf(owner.id());
    if (agreed != Sessions.NO_PEER) {
      peer.complete(agreed);
    } else {
      submit(owner.id().address(), new Meetings.Request(running, owner, patient, peer), peer);
    }
    return peer;
  }

  /**
   * Has another node's {@link Services#answer} take a request of a few kilobytes, once. The future
   * completes in an actor, so nothing slow may depend on it.
   *
   * @param lane calls with an equal one are carried out in order
   */
  public CompletableFuture<ByteString> call(Address to, Object lane, ByteString request) {
    var answer = new CompletableFuture<ByteString>();
    submit(to, new Calls.Request(to, lane, request, answer), answer);
    return answer;
  }

  /** Starts the data plane if it is not running, as it is not after a failure to start. */
  public synchronized CompletableFuture<DataPlane> started() {
    CompletableFuture<DataPlane> latest = dataPlane;
    if (stopped || running().filter(running -> running.endpoint.isClosed()).isPresent()) {
      return CompletableFuture.failedFuture(new Refusal(STOPPING));
    } else if (latest != null && !latest.isCompletedExceptionally()) {
      return latest;
    }
    var attempt = new CompletableFuture<DataPlane>();
    dataPlane = attempt;
    Threads.daemon("parley-start", () -> startDataPlane(attempt));
    return attempt;
  }

  public Optional<DataPlane> running() {
    return Optional.ofNullable(dataPlane)
        .filter(attempt -> attempt.state() == Future.State.SUCCESS)
        .map(CompletableFuture::resultNow);
  }

  /** As {@code Communicator.counters()}, with those of the services. */
  public Map<String, Long> counters() {
    var counters = new TreeMap<>(services().counters());
    running()
        .map(running -> running.endpoint)
        .ifPresent(
            endpoint ->
                counters.putAll(endpoint.locked(new Survey(endpoint.messenger())::counters)));
    return counters;
  }

  /** The state of the channel to each node that this one has used. */
  public Map<String, String> channelStates() {
    return running().map(DataPlane::channelStates).orElse(Map.of());
  }

  /** Waits only while the node is being made. */
  Services services() {
    return services.join();
  }

  /** Does nothing unless the data plane is running or about to. */
  void whenStarted(Consumer<DataPlane> action) {
    CompletableFuture<DataPlane> attempt = dataPlane;
    if (attempt != null) {
      CompletableFuture<?> _ = attempt.thenAccept(action);
    }
  }

  /** A store whose posts also go to every other node. */
  StallStore stallStore() {
    return new StallStore() {
      @Override
      public void post(int rank, byte[] stall) {
        stalls.post(rank, stall);
        CompletableFuture<Done> _ =
            broadcast(new Control.Stalled(id, rank, Base64.getEncoder().encodeToString(stall)));
      }

      @Override
      public byte[] read(int rank) {
        return stalls.read(rank);
      }
    };
  }

  /**
   * Tells every node that this one has closed in good order, since few may have a channel to it.
   */
  void announceLeaving(String cause) {
    broadcast(new Control.Leaving(id, cause))
        .completeOnTimeout(Done.done(), 1, TimeUnit.SECONDS)
        .join();
  }

  /** Blocks until the data plane has ended in this way. */
  Done stop(Consumer<Teardown> how) {
    CompletableFuture<DataPlane> last;
    List<CompletableFuture<?>> unfinished;
    synchronized (this) {
      stopped = true;
      last = dataPlane;
      unfinished = List.copyOf(awaited);
    }
    control.tell(new ControlActor.Close());
    unfinished.forEach(outcome -> outcome.completeExceptionally(new Refusal(STOPPING)));
    if (last != null && last.handle((_, failure) -> failure == null).join()) {
      bean.unregister();
      how.accept(last.join().endpoint.teardown());
    }
    services().close();
    return Done.done();
  }

  /** Transfers get all the time but for a moment, in which the node says goodbye. */
  private Done shutDown(Duration allowed) {
    Duration goodbyes = Collections.min(List.of(LONGEST_GOODBYES, allowed.dividedBy(10)));
    long deadlineNs = System.nanoTime() + allowed.minus(goodbyes).toNanos();
    control.tell(new ControlActor.Close());
    CompletableFuture<Done> _ = broadcast(new Control.Closing(id));
    services().drain(deadlineNs);
    stop(
        teardown ->
            teardown.close(
                Duration.ofNanos(Math.max(0, deadlineNs - System.nanoTime())),
                goodbyes.dividedBy(2),
                "pekko.coordinated-shutdown.phases." + PHASE + ".timeout"));
    announceLeaving("has shut down");
    return Done.done();
  }

  private CompletableFuture<Done> broadcast(Control message) {
    var told = new CompletableFuture<Done>();
    control.tell(new ControlActor.Broadcast(message, told));
    return told;
  }

  private synchronized void submit(
      Address to, ControlActor.Command request, CompletableFuture<?> outcome) {
    if (stopped) {
      outcome.completeExceptionally(new Refusal(STOPPING));
    } else if (!to.equals(id.address()) && (to.hasLocalScope() || id.address().hasLocalScope())) {
      outcome.completeExceptionally(
          Refusal.peerFailed(
              to
                  + " cannot be reached from "
                  + id
                  + "; set pekko.actor.provider = cluster in both"));
    } else {
      awaited.add(outcome);
      CompletableFuture<?> _ = outcome.whenComplete((_, _) -> forget(outcome));
      control.tell(request);
    }
  }

  @SuppressWarnings("CollectionUndefinedEquality") // The set goes by identity.
  private synchronized void forget(CompletableFuture<?> outcome) {
    awaited.remove(outcome);
  }

  private void startDataPlane(CompletableFuture<DataPlane> attempt) {
    try {
      var started =
          new DataPlane(
              id,
              new ActorHost(Adapter.toClassic(system), ActorHost.THROUGHPUT),
              settings,
              network.get(),
              jobRank,
              services());
      bean.register();
      attempt.complete(started);
    } catch (RuntimeException | LinkageError failure) {
      String problem = "Parley could not start: " + failure.getMessage();
      if (!problem.equals(lastProblem)) {
        lastProblem = problem;
        LOG.error("Parley could not start, and will try again when it is next needed", failure);
      }
      attempt.completeExceptionally(new Refusal(Failure.of(problem, failure)));
    }
  }
}
