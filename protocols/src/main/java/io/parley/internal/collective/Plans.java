package io.parley.internal.collective;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Reduction;
import io.parley.internal.schedule.Schedule;
import io.parley.internal.schedule.Scratch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A group's latest plans, by the shape of the call. A small call's schedule is kept with its plan.
 * It works in buffers of its own, which each call copies in and out, so it serves any memory. A
 * larger call's schedule costs next to nothing beside its data, and is written afresh.
 */
final class Plans {
  private static final int MAX_KEPT = 8;
  private static final long MAX_OPERAND_BYTES = 4096;

  private final Collectives owner;
  private final Scratch scratch;
  private final long maxOperandBytes;

  /** Threads that race here only plan again. */
  private final @Nullable Plan[] kept = new Plan[MAX_KEPT];

  private int oldest;

  Plans(Collectives owner, Scratch scratch) {
    this.owner = owner;
    this.scratch = scratch;
    // Where sends are not to be buffered, a copy would hide a program's misuse of its memory.
    this.maxOperandBytes = Math.min(MAX_OPERAND_BYTES, owner.messenger.tuning.eagerLimit());
  }

  /** The plan for a call with blocks of so many bytes. Each kind always has the same planner. */
  @SuppressWarnings("ReferenceEquality") // An operator has one reduction for each type.
  Plan uniform(
      Kind kind,
      int root,
      ElementType type,
      long bytes,
      @Nullable Reduction reduction,
      Plan.Planner planner) {
    for (Plan plan : kept) {
      if (plan != null
          && plan.kind == kind
          && plan.size == bytes
          && plan.root == root
          && plan.type == type
          && plan.reduction == reduction) {
        return plan;
      }
    }
    long decisive = kind == Kind.ALL_GATHER ? bytes * owner.group.size() : bytes;
    boolean isLong = owner.table.isLong(kind, decisive);
    var plan = new Plan(owner, kind, root, type, bytes, reduction, isLong, true, planner);
    int replaced = oldest;
    kept[replaced] = plan;
    oldest = (replaced + 1) % MAX_KEPT;
    return plan;
  }

  /** A call whose schedule depends on more than its shape, such as one with lists. */
  Collective irregular(
      Kind kind,
      int root,
      ElementType type,
      long size,
      @Nullable Reduction reduction,
      boolean isLong,
      Consumer<Schedule> planner) {
    Plan.Planner once = (_, schedule, _, _) -> planner.accept(schedule);
    var plan = new Plan(owner, kind, root, type, size, reduction, isLong, false, once);
    return new Collective(plan, Layout.EMPTY, Layout.EMPTY);
  }

  /** Under the endpoint's lock. */
  ScheduleRunner runnerFor(Plan plan, Layout data, Layout into) {
    ScheduleRunner runner = plan.runner;
    if (runner != null && runner.isIdle()) {
      return runner;
    } else if (runner != null
        || !plan.isUniform
        || Math.max(data.bytes(), into.bytes()) > maxOperandBytes) {
      return new ScheduleRunner(plan, scratch, data, into, false);
    }
    plan.runner =
        new ScheduleRunner(
            plan,
            new Scratch(scratch.workbench()),
            Scratch.allocate(data.bytes()),
            Scratch.allocate(into.bytes()),
            true);
    return plan.runner;
  }
}
