package io.parley.internal.cluster;

import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One call of join that has no outcome yet, and the other bids for the group that it has heard. */
final class Joining {
  /** A bid or a proposal that was not repeated for so long has lapsed. */
  static final long LAPSE_NS = 3_000_000_000L;

  private static final int MAX_LISTED = 32;

  private record Heard(Control.Bid bid, long atNs, boolean repeated) {}

  final Control.Bid own;
  final long startNs;
  final Consumer<Rosters.Outcome> onOutcome;

  /** As coordinator: the roster on offer, and who has yet to accept it. */
  Control.@Nullable Commit proposal;

  final Set<NodeId> undecided = new HashSet<>();

  /** As a member: the coordinator whose roster this node has accepted. */
  private @Nullable NodeId promisedTo;

  private long promisedNs;
  private final Map<NodeId, Heard> heard = new TreeMap<>();

  Joining(Control.Bid own, long nowNs, Consumer<Rosters.Outcome> onOutcome) {
    this.own = own;
    this.startNs = nowNs;
    this.onOutcome = onOutcome;
    hear(own, nowNs);
  }

  /** Returns whether it is new. */
  boolean hear(Control.Bid bid, long nowNs) {
    Heard before = heard.get(bid.from());
    boolean repeated = before != null && before.bid.ticket() == bid.ticket();
    // A node answers a new bid at once, so only a later repeat shows that it still stands.
    boolean standing =
        before != null
            && repeated
            && (before.repeated || nowNs - before.atNs > Rosters.TICK_NS / 2);
    heard.put(bid.from(), new Heard(bid, nowNs, standing));
    return !repeated;
  }

  void forget(NodeId node) {
    heard.remove(node);
    promisedTo = node.equals(promisedTo) ? null : promisedTo;
  }

  void forgetLapsed(long nowNs) {
    hear(own, nowNs);
    heard.values().removeIf(entry -> nowNs - entry.atNs > LAPSE_NS);
    promisedTo = nowNs - promisedNs > LAPSE_NS ? null : promisedTo;
  }

  /** Returns false if this node has accepted another coordinator's roster. */
  boolean promise(NodeId coordinator, long nowNs) {
    if (promisedTo != null && !promisedTo.equals(coordinator)) {
      return false;
    }
    promisedTo = coordinator;
    promisedNs = nowNs;
    return true;
  }

  List<Control.Bid> bids() {
    return heard.values().stream().map(Heard::bid).toList();
  }

  /** How the bids contradict each other, or null. With {@code standingOnly}, stale ones cannot. */
  @Nullable String conflict(boolean standingOnly) {
    var claimed = new HashSet<Integer>();
    for (Heard entry : heard.values()) {
      boolean counts = !standingOnly || entry.repeated || entry.bid.ticket() == own.ticket();
      if (counts && entry.bid.size() != own.size()) {
        return "the members disagree on its size";
      } else if (counts && entry.bid.rank() >= 0 && !claimed.add(entry.bid.rank())) {
        return "rank " + entry.bid.rank() + " is claimed twice";
      }
    }
    return null;
  }

  /** The roster in rank order, if enough have come and this node is the first of them. */
  List<Control.Bid> rosterToPropose() {
    List<Control.Bid> bids = bids();
    if (bids.size() < own.size() || !bids.getFirst().equals(own) || conflict(false) != null) {
      return List.of();
    }
    List<Control.Bid> chosen = bids.subList(0, own.size());
    Iterator<Control.Bid> unranked = chosen.stream().filter(bid -> bid.rank() < 0).iterator();
    return IntStream.range(0, own.size())
        .mapToObj(
            rank ->
                chosen.stream()
                    .filter(bid -> bid.rank() == rank)
                    .findFirst()
                    .orElseGet(unranked::next))
        .toList();
  }

  String whoHasCome() {
    return "%s came: %s"
        .formatted(
            heard.size(),
            bids().stream()
                .limit(MAX_LISTED)
                .map(Joining::describe)
                .collect(
                    Collectors.joining(", ", "", heard.size() > MAX_LISTED ? " and more" : "")));
  }

  private static String describe(Control.Bid bid) {
    String rank = bid.rank() < 0 ? "" : ", rank " + bid.rank();
    return bid.from() + " (size " + bid.size() + rank + ")";
  }
}
