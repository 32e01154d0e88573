package io.parley.internal.cluster;

import io.parley.internal.group.Failure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Forms groups, with no clock or actor of its own. Each joiner repeats its bid to all members. The
 * first bidder in member order coordinates: it proposes a roster, and commits it once all on it
 * have accepted. If it is lost, its bid lapses and the next takes over. Any node that knows a
 * ticket's outcome answers a bid with it, so one that missed the commit still learns of it.
 */
final class Rosters {
  static final long TICK_NS = 250_000_000;
  private static final int REMEMBERED_TICKETS = 8192;

  /** How a join ends. */
  sealed interface Outcome {}

  record Formed(Control.Commit roster) implements Outcome {}

  record Failed(Failure failure) implements Outcome {}

  interface Surroundings {
    void tell(NodeId node, Control message);

    void tellAll(Control message);

    /** This node is on a roster, but its join had ended. The others must not wait for it. */
    void disown(Control.Commit roster);

    long newId();
  }

  private record Unacknowledged(Control.Commit roster, Set<NodeId> nodes, long sinceNs) {}

  private final NodeId self;
  private final long timeoutNs;
  private final Surroundings surroundings;
  private final Map<String, Joining> joinings = new LinkedHashMap<>();
  private final Map<Long, Control> outcomes = new Recent<>(REMEMBERED_TICKETS);
  private final List<Unacknowledged> unacknowledged = new ArrayList<>();

  /** This node's own tickets that have ended, each with its roster's id, or else itself. */
  private final Map<Long, Long> rosterOfEnded = new Recent<>(REMEMBERED_TICKETS);

  private long lastTickNs;

  Rosters(NodeId self, Duration timeout, Surroundings surroundings) {
    this.self = self;
    this.timeoutNs = timeout.toNanos();
    this.surroundings = surroundings;
  }

  void join(Control.Bid bid, long nowNs, Consumer<Outcome> onOutcome) {
    var joining = new Joining(bid, nowNs, onOutcome);
    if (joinings.putIfAbsent(bid.group(), joining) != null) {
      onOutcome.accept(
          new Failed(
              Failure.of("this node is joining it already, and can be only one of its ranks")));
    } else {
      surroundings.tellAll(bid);
      coordinate(joining, nowNs, true);
    }
  }

  void receive(Control.AboutGroup message, long nowNs) {
    Joining joining = joinings.get(message.group());
    switch (message) {
      case Control.Bid bid -> onBid(joining, bid, nowNs);
      case Control.Propose propose -> {
        if (joining != null
            && joining.own.ticket() == propose.ticket()
            && joining.promise(propose.from(), nowNs)) {
          joining.proposal = null;
          surroundings.tell(
              propose.from(), new Control.Accept(self, propose.group(), propose.roster()));
        }
      }
      case Control.Accept accept -> {
        if (joining != null
            && joining.proposal != null
            && joining.proposal.roster() == accept.roster()) {
          joining.undecided.remove(accept.from());
          coordinate(joining, nowNs, false);
        }
      }
      case Control.Commit commit -> {
        surroundings.tell(
            commit.from(), new Control.Acknowledge(self, commit.group(), commit.roster()));
        onCommit(joining, commit);
      }
      case Control.Acknowledge acknowledge ->
          unacknowledged.stream()
              .filter(entry -> entry.roster.roster() == acknowledge.roster())
              .forEach(entry -> entry.nodes.remove(acknowledge.from()));
      case Control.Refuse refuse -> onRefuse(joining, refuse);
    }
  }

  void tick(long nowNs) {
    lastTickNs = nowNs;
    for (Joining joining : List.copyOf(joinings.values())) {
      joining.forgetLapsed(nowNs);
      if (nowNs - joining.startNs > timeoutNs) {
        String why =
            "it needs %s members, and within %s ms (parley.join-timeout) %s"
                .formatted(joining.own.size(), timeoutNs / 1_000_000, joining.whoHasCome());
        end(joining, new Failed(new Failure(Failure.Kind.DEADLINE, -1, why)));
      } else {
        surroundings.tellAll(joining.own);
        coordinate(joining, nowNs, true);
      }
    }
    unacknowledged.removeIf(entry -> entry.nodes.isEmpty() || nowNs - entry.sinceNs > timeoutNs);
    unacknowledged.forEach(
        entry -> entry.nodes.forEach(node -> surroundings.tell(node, entry.roster)));
  }

  void lost(NodeId node) {
    joinings.values().forEach(joining -> joining.forget(node));
    unacknowledged.forEach(entry -> entry.nodes.remove(node));
    // It may not have told everyone of its rosters, and a member that never hears is waited for.
    for (Control.Commit roster : toldBy(node)) {
      Set<NodeId> others = othersOf(roster.members());
      others.remove(node);
      unacknowledged.add(new Unacknowledged(relayed(roster), others, lastTickNs));
    }
  }

  private List<Control.Commit> toldBy(NodeId node) {
    return outcomes.entrySet().stream()
        .<Control.Commit>mapMulti(
            (entry, rosters) -> {
              if (entry.getValue() instanceof Control.Commit commit
                  && commit.roster() == entry.getKey()
                  && commit.from().equals(node)) {
                rosters.accept(commit);
              }
            })
        .toList();
  }

  /** Sent as from this node, since members ignore a coordinator that was declared dead. */
  private Control.Commit relayed(Control.Commit commit) {
    return new Control.Commit(self, commit.group(), commit.roster(), commit.members());
  }

  void failAll(Failure why) {
    List.copyOf(joinings.values()).forEach(joining -> end(joining, new Failed(why)));
  }

  private void onBid(@Nullable Joining joining, Control.Bid bid, long nowNs) {
    Control outcome = outcomes.get(bid.ticket());
    if (outcome != null) {
      surroundings.tell(
          bid.from(), outcome instanceof Control.Commit commit ? relayed(commit) : outcome);
    } else if (joining != null && !bid.from().equals(self)) {
      if (joining.hear(bid, nowNs)) {
        surroundings.tell(bid.from(), joining.own);
      }
      String conflict = joining.conflict(true);
      if (conflict == null) {
        coordinate(joining, nowNs, false);
        return;
      }
      List<Control.Bid> bids = joining.bids();
      var refusal =
          new Control.Refuse(
              self,
              bid.group(),
              bids.stream().map(Control.Bid::ticket).toList(),
              conflict + "; " + joining.whoHasCome());
      othersOf(bids).forEach(node -> surroundings.tell(node, refusal));
      onRefuse(joining, refusal);
    }
  }

  private void coordinate(Joining joining, long nowNs, boolean repeat) {
    List<Control.Bid> members = joining.rosterToPropose();
    if (members.isEmpty() || !joining.promise(self, nowNs)) {
      if (joining.proposal != null) {
        joining.proposal = null;
        joining.forget(self);
        joining.hear(joining.own, nowNs);
      }
      return;
    }
    Control.Commit proposal = joining.proposal;
    if (proposal == null || !proposal.members().equals(members)) {
      proposal = new Control.Commit(self, joining.own.group(), surroundings.newId(), members);
      joining.proposal = proposal;
      joining.undecided.clear();
      joining.undecided.addAll(othersOf(members));
      repeat = true;
    }
    for (Control.Bid member : members) {
      if (joining.undecided.isEmpty() && !member.from().equals(self)) {
        surroundings.tell(member.from(), proposal);
      } else if (repeat && !member.from().equals(self)) {
        surroundings.tell(
            member.from(),
            new Control.Propose(self, member.group(), proposal.roster(), member.ticket()));
      }
    }
    if (joining.undecided.isEmpty()) {
      unacknowledged.add(new Unacknowledged(proposal, othersOf(members), nowNs));
      onCommit(joining, proposal);
    }
  }

  private void onCommit(@Nullable Joining joining, Control.Commit commit) {
    Control.Bid mine =
        commit.members().stream().filter(bid -> bid.from().equals(self)).findFirst().orElse(null);
    if (mine == null || outcomes.containsKey(commit.roster())) {
      return;
    }
    outcomes.putIfAbsent(commit.roster(), commit);
    commit.members().forEach(member -> outcomes.putIfAbsent(member.ticket(), commit));
    if (joining != null && joining.own.ticket() == mine.ticket()) {
      end(joining, new Formed(commit));
    } else if (rosterOfEnded.getOrDefault(mine.ticket(), commit.roster()) != commit.roster()) {
      // Only on evidence: a roster that is too old to be remembered may be in use.
      surroundings.disown(commit);
    }
  }

  private void onRefuse(@Nullable Joining joining, Control.Refuse refusal) {
    var relayed = new Control.Refuse(self, refusal.group(), refusal.tickets(), refusal.why());
    refusal.tickets().forEach(ticket -> outcomes.putIfAbsent(ticket, relayed));
    if (joining != null && refusal.tickets().contains(joining.own.ticket())) {
      end(joining, new Failed(Failure.of(refusal.why())));
    }
  }

  private void end(Joining joining, Outcome outcome) {
    joinings.remove(joining.own.group());
    long ticket = joining.own.ticket();
    rosterOfEnded.put(ticket, outcome instanceof Formed(var roster) ? roster.roster() : ticket);
    joining.onOutcome.accept(outcome);
  }

  private Set<NodeId> othersOf(List<Control.Bid> bids) {
    return bids.stream()
        .map(Control.Bid::from)
        .filter(node -> !node.equals(self))
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
