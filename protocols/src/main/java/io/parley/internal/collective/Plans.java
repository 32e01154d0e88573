package io.parley.internal.collective;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;
import io.parley.internal.schedule.Scratch;
import java.util.ArrayList;
import java.util.List;

/**
 * A group's plans for its latest small collectives, by the shape of the call. A kept plan works in
 * buffers of its own, which each call copies in and out, so it serves any memory. Planning a larger
 * call costs next to nothing beside its data, and is done afresh.
 */
final class Plans {
  private static final int MAX_KEPT = 8;
  private static final long MAX_OPERAND_BYTES = 4096;

  private final Collectives owner;
  private final Scratch scratch;
  private final long maxOperandBytes;
  private final List<Runner> kept = new ArrayList<>();

  Plans(Collectives owner, Scratch scratch) {
    this.owner = owner;
    this.scratch = scratch;
    // Where sends are not to be buffered, a copy would hide a program's misuse of its memory.
    this.maxOperandBytes = Math.min(MAX_OPERAND_BYTES, owner.messenger.tuning().eagerLimit());
  }

  Runner runnerFor(Collective call) {
    Collective.Operands operands = call.operands;
    if (operands == null) {
      return plan(call, scratch, new Collective.Operands(Layout.EMPTY, Layout.EMPTY), false);
    } else if (Math.max(operands.data().bytes(), operands.into().bytes()) > maxOperandBytes) {
      return plan(call, scratch, operands, false);
    }
    for (int i = 0; i < kept.size(); i++) {
      Runner runner = kept.get(i);
      if (runner.suits(call)) {
        return runner.isIdle() ? runner : plan(call, scratch, operands, false);
      }
    }
    if (kept.size() == MAX_KEPT) {
      kept.removeFirst();
    }
    var own =
        new Collective.Operands(
            Scratch.allocate(operands.data().bytes()), Scratch.allocate(operands.into().bytes()));
    kept.add(plan(call, new Scratch(scratch.workbench()), own, true));
    return kept.getLast();
  }

  void discard(Runner runner) {
    kept.remove(runner);
  }

  private Runner plan(
      Collective call, Scratch memory, Collective.Operands operands, boolean ownOperands) {
    var schedule = new Schedule(owner.group, owner.table.segmentBytes(), memory, call.reduction);
    call.planner.plan(schedule, operands.data(), operands.into());
    return new Runner(owner, call, schedule, ownOperands ? operands : null);
  }
}
