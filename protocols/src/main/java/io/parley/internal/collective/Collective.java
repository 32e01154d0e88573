package io.parley.internal.collective;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Reduction;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.schedule.Schedule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One call of a collective. Its messages carry its number in the group as their tag. */
public final class Collective extends Operation {
  /** Writes this rank's part in the call. */
  @FunctionalInterface
  interface Planner {
    void plan(Schedule schedule, Layout data, Layout into);
  }

  /**
   * All that a call reads and all that it writes, if its plan depends on nothing but their sizes
   * and its signature.
   */
  record Operands(Layout data, Layout into) {}

  final Signature signature;
  final ElementType type;
  final @Nullable Reduction reduction;
  final @Nullable Operands operands;
  final Planner planner;
  long number;
  private final Collectives owner;
  private @Nullable Runner runner;
  private @Nullable Failure firstFailure;

  Collective(
      Collectives owner,
      Signature signature,
      ElementType type,
      @Nullable Reduction reduction,
      @Nullable Operands operands,
      Planner planner) {
    this.owner = owner;
    this.signature = signature;
    this.type = type;
    this.reduction = reduction;
    this.operands = operands;
    this.planner = planner;
  }

  @Override
  public void start() {
    owner.messenger.observer().startedCollective(this);
    owner.enrol(this);
    runner = owner.plans.runnerFor(this);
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
    return signature.kind().label;
  }

  @Override
  public List<PeerOperation> awaited() {
    return runner == null || hasEnded() ? List.of() : runner.awaited();
  }

  /** Ends it as soon as its buffers are free. */
  void fail(Failure why) {
    if (firstFailure == null) {
      firstFailure = why;
      owner.messenger.defer(() -> awaited().forEach(PeerOperation::cancel));
    }
  }

  /** Fails it for a reason that the other ranks must be told. */
  void giveUp(Failure why) {
    if (firstFailure == null) {
      fail(why);
      owner.spreadFailure(this, why);
    }
  }

  boolean hasFailed() {
    return firstFailure != null;
  }

  /** Returns whether it wants another tick. */
  boolean tick() {
    return firstFailure == null && requireNonNull(runner).tick();
  }

  /** No step is left running. */
  void finish() {
    owner.retire(this, firstFailure);
    end(firstFailure);
  }
}
