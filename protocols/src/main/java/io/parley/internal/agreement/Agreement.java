package io.parley.internal.agreement;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.link.Departure;
import io.parley.internal.request.Operation;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One agreement. The lowest rank that is not gone coordinates; the others send it their flags, and
 * send them again whenever it is replaced. It waits for a report from every rank that is not gone,
 * and upholds the latest decision among those if there is one.
 *
 * <p>A rank takes a decision only from its present coordinator, and reports it to all before it
 * returns. So no later coordinator can miss a decision that a survivor has taken, and a rank owes
 * nothing once it has returned. That costs p² small notices. Every survivor must come to the same
 * verdicts on death, so one broken link counts only once it has led to an eviction.
 *
 * <p>The coordinator returns last, once all have reported the decision. Otherwise one that is being
 * evicted could return a result which the survivors never take.
 */
public final class Agreement<T> extends Operation {
  private final Agreements owner;
  private final Group group;
  private final String name;
  private final int flags;
  private final @Nullable Function<Group, T> founder;
  private int number;
  private int reportedTo = -1;
  private @Nullable Report taken;
  private int agreed;
  private @Nullable T founded;

  Agreement(Agreements owner, String name, int flags, @Nullable Function<Group, T> founder) {
    this.owner = owner;
    this.group = owner.group;
    this.name = name;
    this.flags = flags;
    this.founder = founder;
  }

  public int agreedFlags() {
    return agreed;
  }

  public T founded() {
    return requireNonNull(founded);
  }

  @Override
  public void start() {
    owner.messenger.observer.startedCollective(this);
    if (founder != null) {
      owner.messenger.contexts.expect();
    }
    number = owner.enrol(this);
    owner.advanceAll();
  }

  @Override
  public boolean cancel() {
    return false;
  }

  /** It goes on unseen, since the other ranks count on this one. */
  @Override
  public void abandon() {
    if (!hasEnded()) {
      end(Failure.CANCELLED);
    }
  }

  @Override
  public String describe() {
    return name;
  }

  /** Returns whether this rank's part is over. */
  boolean advance(Map<Integer, Report> reports, BitSet gone) {
    int coordinator = gone.nextClearBit(0);
    boolean coordinates = coordinator == group.rank();
    if (taken == null) {
      Report decision = coordinates ? decide(reports, gone) : reports.get(coordinator);
      if (decision != null && decision.isDecision()) {
        Report own = decision.takenFrom(coordinator);
        others(gone).forEach(rank -> owner.tell(rank, number, own));
        taken = own;
      }
    }
    if (taken != null
        && (!coordinates
            || others(gone)
                .mapToObj(reports::get)
                .allMatch(seen -> seen != null && seen.isDecision()))) {
      conclude(taken);
      return true;
    }
    if (coordinator != reportedTo && !coordinates) {
      reportedTo = coordinator;
      owner.tell(coordinator, number, new Report(Report.UNDECIDED, flags, new BitSet()));
    }
    return false;
  }

  void finish(@Nullable Failure failure) {
    if (founder != null) {
      owner.messenger.contexts.stopExpecting();
    }
    if (!hasEnded()) {
      end(failure);
    }
  }

  private IntStream others(BitSet gone) {
    return IntStream.range(0, group.size()).filter(rank -> rank != group.rank() && !gone.get(rank));
  }

  private @Nullable Report decide(Map<Integer, Report> reports, BitSet gone) {
    if (!others(gone).allMatch(reports::containsKey)) {
      return null;
    }
    return reports.values().stream()
        .filter(Report::isDecision)
        .max(Comparator.comparingInt(Report::epoch))
        .orElseGet(
            () ->
                new Report(
                    group.rank(),
                    reports.values().stream()
                        .mapToInt(Report::flags)
                        .reduce(flags, (a, b) -> a & b),
                    gone));
  }

  private void conclude(Report decision) {
    agreed = decision.flags();
    if (decision.gone().get(group.rank())) {
      finish(
          group.failureOf(
              Departure.died(
                  group.peerOf(group.rank()), "is this rank, which the others count as dead")));
      return;
    }
    if (founder != null && !hasEnded()) {
      List<Integer> survivors =
          IntStream.range(0, group.size())
              .filter(rank -> !decision.gone().get(rank))
              .boxed()
              .toList();
      founded = founder.apply(group.subgroup(survivors, Group.mix(-1, number)));
    }
    finish(null);
  }
}
