package io.parley.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.parley.internal.host.ThisHost;
import io.parley.internal.link.Sessions;
import io.parley.internal.linux.Processes;
import io.parley.internal.net.PeerTimeout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;

/** Agrees on sessions with other nodes: when a fetch needs one, and after one was cut. */
final class Meetings {
  /**
   * Completes with the owner's peer number.
   *
   * @param patient whether to wait for a node that the cluster finds unreachable
   */
  record Request(
      DataPlane dataPlane, Capability.Owner owner, boolean patient, CompletableFuture<Integer> peer)
      implements ControlActor.Command {}

  private record Meeting(Request request, PeerTimeout limit) {}

  private final ClusterNode node;
  private final Verdicts verdicts;
  private final BiConsumer<Address, Control> tell;
  private final List<Meeting> pending = new ArrayList<>();

  Meetings(ClusterNode node, Verdicts verdicts, BiConsumer<Address, Control> tell) {
    this.node = node;
    this.verdicts = verdicts;
    this.tell = tell;
  }

  void start(Request request) {
    var meeting = new Meeting(request, new PeerTimeout(node.settings.peerTimeout, () -> false));
    boolean greeted =
        pending.stream().anyMatch(other -> other.request.owner.id().equals(request.owner.id()));
    if (!settle(meeting)) {
      pending.add(meeting);
      if (!greeted) {
        greet(request.dataPlane, request.owner.id());
      }
    }
  }

  /** Repeats the hellos that have no answer. */
  void pursue(DataPlane dataPlane, Predicate<NodeId> isMember) {
    pending.removeIf(this::settle);
    Stream.concat(
            pending.stream().map(meeting -> meeting.request.owner.id()),
            dataPlane.toRedial().stream().filter(isMember))
        .distinct()
        .forEach(other -> greet(dataPlane, other));
  }

  void onHello(Control.Hello hello) {
    NodeId from = hello.from();
    if (hello.wantedUid() != node.id.uid()) {
      tell.accept(
          from.address(), new Control.Unavailable(node.id, hello.wantedUid(), "was restarted"));
      return;
    }
    CompletableFuture<?> _ =
        node.started()
            .<Control>thenApply(
                dataPlane -> {
                  dataPlane.hear(from, hello.greeting(), false);
                  return new Control.Welcome(node.id, dataPlane.greetingFor(from));
                })
            .exceptionally(
                failure ->
                    new Control.Unavailable(
                        node.id,
                        node.id.uid(),
                        "is unavailable: " + requireNonNull(failure.getCause()).getMessage()))
            .thenAccept(answer -> tell.accept(from.address(), answer));
  }

  void onWelcome(Control.Welcome welcome) {
    node.running().ifPresent(dataPlane -> dataPlane.hear(welcome.from(), welcome.greeting(), true));
    pending.removeIf(this::settle);
  }

  void onUnavailable(Control.Unavailable answer) {
    var wanted = new NodeId(answer.from().address(), answer.wantedUid());
    pending.removeIf(
        meeting -> meeting.request.owner.id().equals(wanted) && fail(meeting, answer.cause()));
  }

  private void greet(DataPlane dataPlane, NodeId other) {
    tell.accept(
        other.address(), new Control.Hello(node.id, dataPlane.greetingFor(other), other.uid()));
  }

  /** Returns whether the meeting is over. */
  private boolean settle(Meeting meeting) {
    Capability.Owner wanted = meeting.request.owner;
    Verdicts.Verdict verdict = verdicts.on(wanted.id());
    int peer = meeting.request.dataPlane.agreedPeerOf(wanted.id());
    if (verdict != null) {
      return fail(meeting, verdict.cause());
    } else if (peer != Sessions.NO_PEER || meeting.request.peer.isDone()) {
      meeting.request.peer.complete(peer);
      return true;
    } else if (wanted.host() == ThisHost.id() && Processes.hasExited(wanted.pid())) {
      return fail(meeting, "died: its process, " + wanted.pid() + ", is gone");
    } else if (!meeting.request.patient && verdicts.isUnreachable(wanted.id())) {
      return fail(meeting, "is cut off, and the cluster finds it unreachable");
    }
    return meeting.limit.hasRunOut()
        && fail(
            meeting,
            "did not answer for "
                + node.settings.peerTimeout.toMillis()
                + " ms (parley.peer-timeout)");
  }

  private static boolean fail(Meeting meeting, String cause) {
    meeting.request.peer.completeExceptionally(
        Refusal.peerFailed("its owner (" + meeting.request.owner.id() + ") " + cause));
    return true;
  }
}
