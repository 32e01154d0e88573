package io.parley.internal.collective;

import io.parley.internal.group.Group;
import io.parley.internal.request.Contexts;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes groups out of a group, in one collective: every rank tells its color and key. The new
 * context is a hash of the old one, the collective's number and the color, so nothing is negotiated
 * or used up, and threads that make groups at the same time do not meet.
 */
public final class Founding<T> extends Operation {
  /** The color of a rank that joins no group. */
  public static final long NO_COLOR = Long.MIN_VALUE;

  /** Builds what lives in the new group. Runs under the lock, before peers' traffic is refused. */
  @FunctionalInterface
  public interface Founder<T> {
    /** {@code extras} is what each new member passed. */
    T found(Group group, long[] extras);
  }

  private static final int COLOR = 0;
  private static final int KEY = 1;
  private static final int EXTRA = 2;
  private static final int TICKET = 3;
  private static final int COLUMNS = 4;

  private final Collectives parent;
  private final Founder<T> founder;
  private final long[] rows;
  private final Collective exchange;
  private @Nullable T result;

  public Founding(
      Collectives parent, Kind kind, long color, int key, long extra, Founder<T> founder) {
    this.parent = parent;
    this.founder = founder;
    this.rows = new long[COLUMNS * parent.group.size()];
    System.arraycopy(
        new long[] {color, key, extra, SlotPool.NO_TICKET},
        0,
        rows,
        COLUMNS * parent.group.rank(),
        COLUMNS);
    this.exchange = new Movements(parent).shareRows(kind, rows);
  }

  /** Null for {@link #NO_COLOR}. */
  public @Nullable T result() {
    return result;
  }

  /** The new group if all ranks pass one color and key, which is known even after a failure. */
  public Group unsplit() {
    Group old = parent.group;
    return subgroup(IntStream.range(0, old.size()).boxed().toList(), cell(old.rank(), COLOR));
  }

  @Override
  public void start() {
    Contexts contexts = parent.messenger.contexts;
    contexts.expect();
    // A window's only collectives are its fences, which wait for messages anyway.
    long ticket =
        exchange.plan.kind == Kind.EXPOSE
            ? SlotPool.NO_TICKET
            : parent.slotPool.reserve(parent.group);
    rows[COLUMNS * parent.group.rank() + TICKET] = ticket;
    exchange.listen(
        _ -> {
          if (exchange.failure() == null && cell(parent.group.rank(), COLOR) != NO_COLOR) {
            found();
          } else {
            parent.slotPool.giveBack(ticket);
          }
          contexts.stopExpecting();
          end(exchange.failure());
        });
    exchange.start();
  }

  @Override
  public boolean cancel() {
    return false;
  }

  @Override
  public void abandon() {
    exchange.abandon();
  }

  @Override
  public String describe() {
    return exchange.describe();
  }

  @Override
  public List<PeerOperation> awaited() {
    return exchange.awaited();
  }

  private void found() {
    Group old = parent.group;
    long color = cell(old.rank(), COLOR);
    List<Integer> members =
        IntStream.range(0, old.size())
            .filter(rank -> cell(rank, COLOR) == color)
            .boxed()
            .sorted(Comparator.comparingLong(rank -> cell(rank, KEY)))
            .toList();
    Group group = subgroup(members, color);
    group.useSlots(column(members, TICKET));
    result = founder.found(group, column(members, EXTRA));
  }

  private long[] column(List<Integer> ranks, int column) {
    return ranks.stream().mapToLong(rank -> cell(rank, column)).toArray();
  }

  private Group subgroup(List<Integer> members, long color) {
    return parent.group.subgroup(members, Group.mix(exchange.number, color));
  }

  private long cell(int rank, int column) {
    return rows[COLUMNS * rank + column];
  }
}
