package io.parley.internal.collective;

import io.parley.internal.layout.Layout;
import io.parley.internal.protocol.Group;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** One rank's part in a collective: steps that start in order, in rounds that end in order. */
public final class Schedule {
  sealed interface Step {}

  record SendTo(int rank, Layout data) implements Step {}

  record ReceiveFrom(int rank, Layout into) implements Step {}

  record Local(Runnable work) implements Step {}

  record EndOfRound() implements Step {}

  private static final EndOfRound END_OF_ROUND = new EndOfRound();

  final int rank;
  final int size;
  final ArrayDeque<Step> steps = new ArrayDeque<>();

  private final Collectives owner;
  @Nullable Layout borrowed;

  Schedule(Collectives owner) {
    this.owner = owner;
    Group group = owner.group;
    this.rank = group.rank();
    this.size = group.size();
  }

  void send(Layout data, int to) {
    steps.add(new SendTo(to, data));
  }

  void receive(Layout into, int from) {
    steps.add(new ReceiveFrom(from, into));
  }

  void local(Runnable work) {
    steps.add(new Local(work));
  }

  void copy(Layout from, Layout to) {
    local(() -> from.copyTo(to));
  }

  /** Later steps wait for all the sends and receives so far. */
  void endRound() {
    steps.add(END_OF_ROUND);
  }

  Layout scratch(long bytes) {
    Layout spare = owner.spareScratch.getAndSet(null);
    borrowed =
        spare != null && spare.bytes() >= bytes
            ? spare
            : Layout.of(
                MemorySegment.ofArray(
                    new double[Math.toIntExact(Math.ceilDiv(bytes, Double.BYTES))]));
    return borrowed.slice(0, bytes);
  }
}
