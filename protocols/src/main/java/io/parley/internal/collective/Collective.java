package io.parley.internal.collective;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One call of a collective. Its messages carry its number in the group as their tag. */
public final class Collective extends Operation {
  final Plan plan;

  /** For a uniform plan, all that the call reads and all that it writes. */
  final Layout data;

  final Layout into;
  long number;
  private @Nullable Runner runner;
  private @Nullable Failure firstFailure;

  Collective(Plan plan, Layout data, Layout into) {
    this.plan = plan;
    this.data = data;
    this.into = into;
  }

  @Override
  public void start() {
    plan.owner.messenger.observer.startedCollective(this);
    plan.owner.enrol(this);
    SlotRunner slots = plan.suitsSlots ? plan.owner.slots : null;
    runner = slots != null ? slots : plan.owner.plans.runnerFor(plan, data, into);
    runner.start(this);
  }

  /** The other ranks count on this one. */
  @Override
  public boolean cancel() {
    return false;
  }

  @Override
  public void abandon() {
    if (!hasEnded()) {
      giveUp(Failure.CANCELLED);
    }
  }

  @Override
  public String describe() {
    return plan.kind.label;
  }

  @Override
  public List<PeerOperation> awaited() {
    return runner == null || hasEnded() ? List.of() : runner.awaited();
  }

  /** Ends it as soon as its buffers are free. */
  void fail(Failure why) {
    if (firstFailure == null) {
      firstFailure = why;
      plan.owner.messenger.defer(
          () -> {
            if (!hasEnded()) {
              requireNonNull(runner).cancel(this);
            }
          });
    }
  }

  /** Fails it for a reason that the other ranks must be told. */
  void giveUp(Failure why) {
    if (firstFailure == null) {
      fail(why);
      plan.owner.spreadFailure(this, why);
    }
  }

  boolean hasFailed() {
    return firstFailure != null;
  }

  /** Returns whether it wants another tick. */
  boolean tick() {
    int ticks = firstFailure == null ? requireNonNull(runner).tick(this) : Integer.MAX_VALUE;
    if (ticks == Runner.PATIENCE_TICKS) {
      awaited().stream()
          .mapToInt(PeerOperation::peer)
          .distinct()
          .forEach(peer -> plan.owner.tellCall(peer, this));
    }
    return ticks < Runner.PATIENCE_TICKS;
  }

  /** No step is left running. */
  void finish() {
    plan.owner.retire(this, firstFailure);
    end(firstFailure);
  }
}
