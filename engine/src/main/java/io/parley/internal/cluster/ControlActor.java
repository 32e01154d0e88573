package io.parley.internal.cluster;

import io.parley.internal.host.ThisHost;
import io.parley.internal.linux.Processes;
import io.parley.internal.net.PeerTimeout;
import io.parley.internal.rdma.Secrets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.SupervisorStrategy;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.Member;
import org.jspecify.annotations.Nullable;

/**
 * A node's one actor on the control plane: it meets nodes, forms groups, and follows the cluster.
 */
public final class ControlActor implements Rosters.Surroundings {
  static final String NAME = "parley";

  /** What it can be told. */
  public sealed interface Command
      permits Control, Join, Meet, Event, Tick, Stop, Leave, Broadcast {}

  record Join(DataPlane dataPlane, Control.Bid bid, Consumer<Rosters.Outcome> onOutcome)
      implements Command {}

  /** Completes with null once the data plane knows the node, or with why it never will. */
  record Meet(
      DataPlane dataPlane, Capability.Owner node, CompletableFuture<@Nullable String> problem)
      implements Command {}

  record Stop() implements Command {}

  record Broadcast(Control message) implements Command {}

  record Leave(CompletableFuture<Done> told) implements Command {}

  private record Event(ClusterEvent.ClusterDomainEvent event) implements Command {}

  private record Tick() implements Command {}

  private record Meeting(Meet request, PeerTimeout limit) {}

  private final ClusterNode node;
  private final ActorContext<Command> context;
  private final Cluster cluster;
  private final Rosters rosters;
  private final Verdicts verdicts;
  private final List<Meeting> meetings = new ArrayList<>();
  private boolean stopping;

  private ControlActor(ClusterNode node, ActorContext<Command> context) {
    this.node = node;
    this.context = context;
    this.cluster = Cluster.get(context.getSystem());
    this.rosters = new Rosters(node.id, node.settings.joinTimeout, this);
    this.verdicts = new Verdicts(node.settings.peerTimeout, this::onVerdict);
    cluster.subscribe(
        Adapter.toClassic(
            context.messageAdapter(ClusterEvent.ClusterDomainEvent.class, Event::new)),
        ClusterEvent.initialStateAsEvents(),
        ClusterEvent.MemberRemoved.class,
        ClusterEvent.ReachabilityEvent.class);
  }

  static Behavior<Command> create(ClusterNode node) {
    return Behaviors.setup(
        context ->
            Behaviors.withTimers(
                timers -> {
                  timers.startTimerWithFixedDelay(new Tick(), Duration.ofNanos(Rosters.TICK_NS));
                  var actor = new ControlActor(node, context);
                  Behavior<Command> serving =
                      Behaviors.receiveMessage(
                          command -> {
                            actor.handle(command, System.nanoTime());
                            return Behaviors.same();
                          });
                  return Behaviors.supervise(serving).onFailure(SupervisorStrategy.resume());
                }));
  }

  /** Any thread may call this. */
  @Override
  public void tell(NodeId to, Control message) {
    Adapter.toClassic(context.getSystem())
        .actorSelection(to.address() + "/system/" + NAME)
        .tell(message, org.apache.pekko.actor.ActorRef.noSender());
  }

  @Override
  public void tellAll(Control message) {
    for (Member member : cluster.state().getMembers()) {
      NodeId other = NodeId.of(member.uniqueAddress());
      if (!other.equals(node.id) && verdicts.on(other) == null) {
        tell(other, message);
      }
    }
  }

  @Override
  public void disown(Control.Commit roster) {
    node.whenStarted(dataPlane -> dataPlane.disown(roster));
  }

  @Override
  public long newId() {
    return Secrets.one();
  }

  private void handle(Command command, long nowNs) {
    switch (command) {
      case Join join -> rosters.join(join.bid, nowNs, join.onOutcome);
      case Meet meet -> {
        var meeting = new Meeting(meet, new PeerTimeout(node.settings.peerTimeout, () -> false));
        if (!pursue(meeting)) {
          meetings.add(meeting);
        }
      }
      case Control message -> receive(message, nowNs);
      case Event(var event) -> {
        verdicts.hear(event);
        if (event instanceof ClusterEvent.ReachableMember back) {
          rejectIfDead(NodeId.of(back.member().uniqueAddress()));
        }
      }
      case Tick _ -> {
        node.pauses.beat();
        verdicts.tick(Rosters.TICK_NS, other -> hears(other) || node.pauses.isPaused(other));
        rosters.tick(nowNs);
        meetings.removeIf(meeting -> pursue(meeting));
      }
      case Leave(var told) -> {
        tellAll(new Control.Leaving(node.id));
        told.complete(Done.done());
      }
      case Broadcast(var message) -> tellAll(message);
      case Stop _ -> stopping = true;
    }
    if (stopping) {
      rosters.failAll(ClusterNode.STOPPING);
      meetings.forEach(
          meeting ->
              meeting.request.problem.complete(
                  "cannot be reached: " + ClusterNode.STOPPING.message()));
      meetings.clear();
    }
  }

  private void receive(Control message, long nowNs) {
    NodeId from = message.from();
    if (!(message instanceof Control.DeclaredDead) && rejectIfDead(from)) {
      return;
    }
    switch (message) {
      case Control.AboutGroup about -> rosters.receive(about, nowNs);
      case Control.Leaving _ ->
          verdicts.give(new Verdicts.Verdict(from, false, "has closed its communicator"));
      case Control.Stalled stalled ->
          node.stalls.post(stalled.rank(), Base64.getDecoder().decode(stalled.stall()));
      case Control.DeclaredDead declared ->
          verdicts.give(
              new Verdicts.Verdict(
                  from, true, "has given this node up, which " + declared.cause()));
      case Control.Hello hello ->
          node.start(
              dataPlane -> {
                if (hello.wantedUid() == node.id.uid()) {
                  dataPlane.introduce(from, hello.contact());
                }
                tell(from, new Control.Welcome(node.id, dataPlane.contact()));
              });
      case Control.Welcome welcome -> {
        for (Meeting meeting : List.copyOf(meetings)) {
          NodeId wanted = meeting.request.node.id();
          if (wanted.equals(from)) {
            meeting.request.dataPlane.introduce(from, welcome.contact());
            meeting.request.problem.complete(null);
            meetings.remove(meeting);
          } else if (wanted.address().equals(from.address())) {
            meeting.request.problem.complete("was restarted");
            meetings.remove(meeting);
          }
        }
      }
    }
  }

  private boolean hears(NodeId other) {
    var detector = cluster.failureDetector();
    return detector.isMonitoring(other.address()) && detector.isAvailable(other.address());
  }

  /** Returns whether the meeting is over. */
  private boolean pursue(Meeting meeting) {
    Capability.Owner wanted = meeting.request.node;
    Verdicts.Verdict verdict = verdicts.on(wanted.id());
    String problem = null;
    if (verdict != null) {
      problem = verdict.cause();
    } else if (wanted.host() == ThisHost.id() && Processes.hasExited(wanted.pid())) {
      problem = "died: its process, " + wanted.pid() + ", is gone";
    } else if (meeting.limit.hasRunOut()) {
      problem =
          "did not answer for "
              + node.settings.peerTimeout.toMillis()
              + " ms (parley.peer-timeout)";
    } else {
      tell(
          wanted.id(),
          new Control.Hello(node.id, meeting.request.dataPlane.contact(), wanted.id().uid()));
    }
    return problem != null && meeting.request.problem.complete(problem);
  }

  private boolean rejectIfDead(NodeId other) {
    Verdicts.Verdict verdict = verdicts.on(other);
    if (verdict != null) {
      tell(other, new Control.DeclaredDead(node.id, verdict.cause()));
    }
    return verdict != null;
  }

  private void onVerdict(Verdicts.Verdict verdict) {
    rosters.lost(verdict.node());
    node.whenStarted(dataPlane -> dataPlane.departed(verdict));
  }
}
