package io.parley.internal.cluster;

import io.parley.internal.rdma.Secrets;
import io.parley.internal.util.Threads;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.SupervisorStrategy;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.ClusterEvent;
import org.jspecify.annotations.Nullable;

/**
 * A node's one actor on the control plane: it meets nodes, forms groups, carries calls, and follows
 * the cluster.
 */
public final class ControlActor implements Rosters.Surroundings {
  static final String NAME = "parley";

  /** What it can be told. */
  public sealed interface Command
      permits Control, Calls.Request, Meetings.Request, Join, Event, Tick, Close, Broadcast {}

  record Join(Control.Bid bid, Consumer<Rosters.Outcome> onOutcome) implements Command {}

  /** The node has begun to shut down, and forms no more groups. */
  record Close() implements Command {}

  record Broadcast(Control message, CompletableFuture<Done> told) implements Command {}

  private record Event(ClusterEvent.ClusterDomainEvent event) implements Command {}

  private record Tick() implements Command {}

  private final ClusterNode node;
  private final org.apache.pekko.actor.ActorSystem system;
  private final ActorRef<Command> self;
  private final Members members;
  private final Rosters rosters;
  private final Verdicts verdicts;
  private final Meetings meetings;
  private final Calls calls;
  private final Answers answers;
  private boolean closing;

  private ControlActor(ClusterNode node, ActorContext<Command> context) {
    this.node = node;
    this.system = Adapter.toClassic(context.getSystem());
    this.self = context.getSelf();
    this.members = node.members;
    this.rosters = new Rosters(node.id, node.settings.joinTimeout, this);
    this.verdicts =
        new Verdicts(
            node.settings.peerTimeout,
            this::onVerdict,
            back -> node.whenStarted(dataPlane -> dataPlane.returned(back)));
    this.meetings = new Meetings(node, verdicts, this::send);
    this.calls = new Calls(node.id, node.settings.peerTimeout, this::send);
    this.answers =
        new Answers(
            node.id,
            (caller, request) -> node.services().answer(caller, request),
            this::send,
            Threads.virtual("parley-answer"));
    members.subscribe(context.messageAdapter(ClusterEvent.ClusterDomainEvent.class, Event::new));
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

  @Override
  public void tell(NodeId to, Control message) {
    send(to.address(), message);
  }

  @Override
  public void tellAll(Control message) {
    members
        .all()
        .filter(other -> !other.equals(node.id) && verdicts.on(other) == null)
        .forEach(other -> tell(other, message));
  }

  @Override
  public void disown(Control.Commit roster) {
    node.whenStarted(dataPlane -> dataPlane.disown(roster));
  }

  @Override
  public long newId() {
    return Secrets.one();
  }

  /** Any thread may call this. */
  private void send(Address to, Control message) {
    if (to.equals(node.id.address())) {
      self.tell(message);
    } else {
      system
          .actorSelection(to + "/system/" + NAME)
          .tell(message, org.apache.pekko.actor.ActorRef.noSender());
    }
  }

  private void handle(Command command, long nowNs) {
    switch (command) {
      case Join join -> {
        // First, so that no member makes the group with a session that is cut here.
        redial();
        rosters.join(join.bid, nowNs, join.onOutcome);
      }
      case Meetings.Request request -> {
        NodeId owner = request.owner().id();
        if (verdicts.on(owner) != null && members.isReachable(owner)) {
          verdicts.lift(owner);
        }
        meetings.start(request);
      }
      case Calls.Request request -> calls.start(request);
      case Control message -> receive(message, nowNs);
      case Event(var event) -> verdicts.hear(event);
      case Tick _ -> {
        verdicts.tick(Rosters.TICK_NS, members::hears);
        redial();
        rosters.tick(nowNs);
        calls.tick(Rosters.TICK_NS, this::verdictAt);
      }
      case Broadcast(var message, var told) -> {
        tellAll(message);
        told.complete(Done.done());
      }
      case Close _ -> closing = true;
    }
    if (closing) {
      rosters.failAll(ClusterNode.STOPPING);
    }
  }

  /** Null if a member without a verdict is there now. */
  private Verdicts.@Nullable Verdict verdictAt(Address address) {
    return members
            .all()
            .anyMatch(member -> member.address().equals(address) && verdicts.on(member) == null)
        ? null
        : verdicts.latestAt(address);
  }

  private void redial() {
    node.running()
        .filter(dataPlane -> !dataPlane.endpoint.isClosed())
        .ifPresent(dataPlane -> meetings.pursue(dataPlane, members::contains));
  }

  private void receive(Control message, long nowNs) {
    NodeId from = message.from();
    verdicts.lift(from);
    Verdicts.Verdict verdict = verdicts.on(from);
    if (verdict != null) {
      if (verdict.dead() && !(message instanceof Control.DeclaredDead)) {
        tell(from, new Control.DeclaredDead(node.id, verdict.cause()));
      }
      return;
    }
    switch (message) {
      case Control.AboutGroup about -> rosters.receive(about, nowNs);
      case Control.Closing _ -> node.whenStarted(dataPlane -> dataPlane.noteLeaving(from));
      case Control.Leaving leaving ->
          verdicts.give(new Verdicts.Verdict(from, false, leaving.cause()));
      case Control.Stalled stalled ->
          node.stalls.post(stalled.rank(), Base64.getDecoder().decode(stalled.stall()));
      case Control.DeclaredDead declared ->
          verdicts.give(new Verdicts.Verdict(from, true, DataPlane.GAVE_UP + declared.cause()));
      case Control.Hello hello -> meetings.onHello(hello);
      case Control.Welcome welcome -> meetings.onWelcome(welcome);
      case Control.Unavailable unavailable -> meetings.onUnavailable(unavailable);
      case Control.Call call -> answers.receive(call);
      case Control.Working working -> calls.hear(from, working.id(), null);
      case Control.Reply reply ->
          calls.hear(from, reply.id(), call -> call.complete(reply.answer()));
      case Control.Rejection rejection ->
          calls.hear(
              from,
              rejection.id(),
              call -> call.completeExceptionally(new Refusal(rejection.failure())));
    }
  }

  private void onVerdict(Verdicts.Verdict verdict) {
    rosters.lost(verdict.node());
    calls.lost(verdict);
    if (verdict.isFinal()) {
      answers.forget(verdict.node());
    }
    node.whenStarted(dataPlane -> dataPlane.departed(verdict));
    node.services().onVerdict(verdict.node());
  }
}
