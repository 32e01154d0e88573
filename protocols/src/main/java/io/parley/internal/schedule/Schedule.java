package io.parley.internal.schedule;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Group;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Combiner;
import io.parley.internal.reduce.Reduction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part in a collective: steps that start in order, in rounds that end in order. A long
 * collective is planned a segment at a time, which bounds both its steps and its scratch memory.
 */
public final class Schedule {
  /** For a step whose size is the collective's own. */
  public static final long WHOLE_CALL = -1;

  public sealed interface Step {}

  /** {@code pairBytes} is all that goes this way, where only the two ranks know that. */
  public record SendTo(int rank, Layout data, long pairBytes) implements Step {}

  public record ReceiveFrom(int rank, Layout into, long pairBytes) implements Step {}

  public record CopyTo(Layout from, Layout to) implements Step {}

  /** Plans more steps, which come next. */
  public record Continuation(Runnable planner) implements Step {}

  public record EndOfRound() implements Step {}

  @FunctionalInterface
  public interface Segment {
    void plan(long position, long length);
  }

  private static final EndOfRound END_OF_ROUND = new EndOfRound();

  public final int rank;
  public final int size;
  public final Hosts hosts;
  public final long segmentBytes;
  private final Scratch scratch;
  private final @Nullable Reduction reduction;
  private List<Step> steps = new ArrayList<>();
  private int position;
  private boolean repeatable = true;
  private @Nullable List<Layout> borrowed;

  public Schedule(
      Group group, Hosts hosts, long segmentBytes, Scratch scratch, @Nullable Reduction reduction) {
    this.rank = group.rank();
    this.size = group.size();
    this.hosts = hosts;
    this.segmentBytes = segmentBytes;
    this.scratch = scratch;
    this.reduction = reduction;
  }

  public Reduction reduction() {
    return requireNonNull(reduction);
  }

  /** The rank so many places on, around the ring. */
  public int ahead(int places) {
    return Math.floorMod(rank + places, size);
  }

  public void send(Layout data, int to) {
    send(data, to, WHOLE_CALL);
  }

  public void send(Layout data, int to, long pairBytes) {
    steps.add(new SendTo(to, data, pairBytes));
  }

  public void receive(Layout into, int from) {
    receive(into, from, WHOLE_CALL);
  }

  public void receive(Layout into, int from, long pairBytes) {
    steps.add(new ReceiveFrom(from, into, pairBytes));
  }

  /** Receives operands and combines them with {@code own}, the lower rank's on the left. */
  public void combine(int from, Layout own, Layout results) {
    receive(combiner(own, results, from < rank), from);
  }

  public Layout combiner(Layout own, Layout results, boolean arrivalsFirst) {
    return new Combiner(scratch.workbench(), reduction(), own, results, arrivalsFirst);
  }

  public void copy(Layout from, Layout to) {
    if (!from.coincides(to)) {
      steps.add(new CopyTo(from, to));
    }
  }

  /** Later steps wait for all the sends and receives so far. */
  public void endRound() {
    steps.add(END_OF_ROUND);
  }

  /** Ends the round, and only then plans what follows. */
  public void then(Runnable planner) {
    endRound();
    steps.add(new Continuation(planner));
    repeatable = false;
  }

  /** Plans so many bytes in segments of whole operands: at least one, even of nothing. */
  public void inSegments(long bytes, long most, Segment segment) {
    if (bytes <= most) {
      segment.plan(0, bytes);
    } else {
      int unit = reduction == null ? 1 : reduction.unitBytes();
      planSegment(0, bytes, Math.max(unit, most / unit * unit), segment);
    }
  }

  /** Memory that is this schedule's until its segment ends. */
  public Layout scratch(long bytes) {
    Layout block = scratch.borrow(bytes);
    borrowed = borrowed == null ? new ArrayList<>(2) : borrowed;
    borrowed.add(block);
    return block.slice(0, bytes);
  }

  public void releaseScratch() {
    while (borrowed != null && !borrowed.isEmpty()) {
      scratch.giveBack(borrowed.removeLast(), 2 * segmentBytes);
    }
  }

  /** Null after the last step. */
  public @Nullable Step next() {
    return position < steps.size() ? steps.get(position++) : null;
  }

  /** How many steps {@link #next} has given. */
  public int position() {
    return position;
  }

  public int length() {
    return steps.size();
  }

  /** Whether all of it was planned in advance, so that it can be run again. */
  public boolean isRepeatable() {
    return repeatable;
  }

  public void rewind() {
    position = 0;
  }

  /** Puts what the continuation plans in place of the steps that are done. */
  public void expand(Continuation continuation) {
    List<Step> later = steps.subList(position, steps.size());
    steps = new ArrayList<>();
    position = 0;
    continuation.planner.run();
    steps.addAll(later);
  }

  private void planSegment(long position, long bytes, long each, Segment segment) {
    segment.plan(position, Math.min(each, bytes - position));
    if (position + each < bytes) {
      then(
          () -> {
            releaseScratch();
            planSegment(position + each, bytes, each, segment);
          });
    }
  }
}
