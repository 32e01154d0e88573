package io.parley.internal.collective;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Group;
import io.parley.internal.link.Slots;
import io.parley.internal.link.Transport;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Tuning;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lends an endpoint's {@link Slots} to its communicators. One for which any member finds none free
 * uses messages, so the memory is bounded however many there are.
 *
 * <p>A ticket names a slot and its generation. The generation changes when its owner has stopped
 * using it, and has thus stopped reading the other members' too. A slot is lent again only once all
 * those members' generations have changed.
 */
public final class SlotPool {
  static final long NO_TICKET = 0;

  /** Every rank reads every slot, which stops paying beyond this. */
  private static final int MAX_RANKS = 64;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Readers(Group group, long[] tickets) {}

  private final Transport transport;
  private final boolean enabled;
  private final boolean[] lent = new boolean[Slots.COUNT];
  private final @Nullable Readers[] lastReaders = new Readers[Slots.COUNT];

  public SlotPool(Messenger messenger) {
    this.transport = messenger.transport;
    this.enabled = messenger.tuning.collectives().algorithms() == Tuning.Algorithms.AUTO;
  }

  /** A ticket for a group that will be made from this one. */
  long reserve(Group parent) {
    MemorySegment own = enabled ? transport.slotsOf(parent.peerOf(parent.rank())) : null;
    for (int index = 0; own != null && index < Slots.COUNT; index++) {
      if (!lent[index] && !isStillRead(index)) {
        lent[index] = true;
        lastReaders[index] = null;
        return renew(Slots.slot(own, index)) << 32 | index;
      }
    }
    return NO_TICKET;
  }

  /** No group will use it. */
  void giveBack(long ticket) {
    if (ticket != NO_TICKET) {
      lent[indexOf(ticket)] = false;
    }
  }

  /** For the group of a whole job on one host, which is its ranks' first and has no founding. */
  long[] reserveFirst(Group world) {
    var tickets = new long[world.size()];
    Arrays.fill(tickets, reserve(world));
    return tickets;
  }

  /**
   * Whether a group can use the slots of these tickets, one for each rank. All its members find the
   * same. If not, this rank's ticket is taken back.
   */
  boolean admit(Group group, long[] tickets) {
    if (group.size() > 1
        && group.size() <= MAX_RANKS
        && IntStream.range(0, group.size())
            .allMatch(rank -> tickets[rank] != NO_TICKET && slotOf(group, tickets, rank) != null)) {
      return true;
    }
    giveBack(tickets[group.rank()]);
    return false;
  }

  /** This rank has made its last call in the group. */
  void release(Group group, long[] tickets) {
    long ticket = tickets[group.rank()];
    renew(requireNonNull(slotOf(group, tickets, group.rank())));
    lastReaders[indexOf(ticket)] = new Readers(group, tickets);
    giveBack(ticket);
  }

  @Nullable MemorySegment slotOf(Group group, long[] tickets, int rank) {
    MemorySegment all = transport.slotsOf(group.peerOf(rank));
    return all == null ? null : Slots.slot(all, indexOf(tickets[rank]));
  }

  /** What a member writes last in a round. No earlier use of its slot can have left the same. */
  static long stamp(long ticket, int round) {
    return (ticket >>> 32) << 32 | Integer.toUnsignedLong(round);
  }

  private boolean isStillRead(int index) {
    Readers readers = lastReaders[index];
    for (int rank = 0; readers != null && rank < readers.tickets.length; rank++) {
      MemorySegment slot = slotOf(readers.group, readers.tickets, rank);
      if (slot != null && Slots.read(slot, 0) == readers.tickets[rank] >>> 32) {
        return true;
      }
    }
    return false;
  }

  /** Returns the slot's next generation, which fits an int and is never 0. */
  private static long renew(MemorySegment slot) {
    long generation = Slots.read(slot, 0) % Integer.MAX_VALUE + 1;
    Slots.publish(slot, 0, generation);
    return generation;
  }

  private static int indexOf(long ticket) {
    return (int) ticket;
  }
}
