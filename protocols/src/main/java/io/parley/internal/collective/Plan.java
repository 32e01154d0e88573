package io.parley.internal.collective;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Reduction;
import io.parley.internal.schedule.Schedule;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a call, and how to write its schedule. Calls of one shape share it. Any thread may
 * read its final fields.
 */
final class Plan {
  /** Writes this rank's part in a call that reads {@code data} and writes {@code into}. */
  @FunctionalInterface
  interface Planner {
    void plan(Plan plan, Schedule schedule, Layout data, Layout into);
  }

  final Collectives owner;
  final Kind kind;
  final int root;
  final ElementType type;

  /** As {@link Kind.Size} says. */
  final long size;

  final @Nullable Reduction reduction;
  final boolean isLong;
  final Signature signature;
  final Planner planner;

  /** Whether its schedule depends on nothing but its shape and its two operands. */
  final boolean isUniform;

  final boolean suitsSlots;

  /** Kept from the last call, if that was small. Guarded by the endpoint's lock. */
  @Nullable ScheduleRunner runner;

  Plan(
      Collectives owner,
      Kind kind,
      int root,
      ElementType type,
      long size,
      @Nullable Reduction reduction,
      boolean isLong,
      boolean isUniform,
      Planner planner) {
    this.owner = owner;
    this.kind = kind;
    this.root = root;
    this.type = type;
    this.size = size;
    this.reduction = reduction;
    this.isLong = isLong;
    this.isUniform = isUniform;
    this.signature = Signature.of(kind, isLong, root, type, size, reduction);
    this.suitsSlots = isUniform && SlotRunner.suits(kind, size, owner.group.size());
    this.planner = planner;
  }
}
