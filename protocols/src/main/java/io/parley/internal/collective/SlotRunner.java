package io.parley.internal.collective;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.parley.internal.algorithm.SharedReduction;
import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Slots;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.request.SlotWait;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a group's small collectives through shared slots, one round for each call and in the order
 * of the calls. In a round, every rank writes its data, its call's signature and last a stamp, and
 * reads the others'. That is one crossing between cores, where messages take log p.
 *
 * <p>Rounds use a slot's two buffers in turn. A rank writes a round only once it has seen all
 * stamps of the last, which shows that every rank has finished reading the one before.
 */
final class SlotRunner implements Runner, Operation.Listener {
  /** In a reduction every rank reads and combines all operands, so only so many pay. */
  private static final long MAX_READ_BYTES = 32 * 1024;

  /** So many more looks at a stamp cost less than starting a wait for it. */
  private static final int LOOKS = 32;

  // A buffer begins with the stamp, the call's tag and signature, and data that fits the line.
  private static final long TAG_AND_CALL = 8;
  private static final long SIZE = 16;
  private static final long SHORT_DATA = 24;

  private final Collectives owner;
  private final Group group;
  private final Runnable[] wakers;
  private final long[] tickets;
  private final MemorySegment[] slots;
  private final SlotWait wait;
  private final ArrayDeque<Collective> queued = new ArrayDeque<>();
  private @Nullable Collective current;

  /** Whether the current call is the one in the last round. */
  private boolean written;

  private int round;
  private long roundNumber;

  /** The ranks below this one have written the last round, and called what this rank did. */
  private int checked;

  private int idleTicks;

  SlotRunner(Collectives owner, long[] tickets) {
    this.owner = owner;
    this.group = owner.group;
    this.wakers =
        IntStream.range(0, group.size())
            .filter(rank -> rank != group.rank())
            .mapToObj(rank -> owner.messenger.transport.wakerOf(group.peerOf(rank)))
            .toArray(Runnable[]::new);
    this.tickets = tickets;
    this.slots = new MemorySegment[group.size()];
    Arrays.setAll(slots, rank -> requireNonNull(owner.slotPool.slotOf(group, tickets, rank)));
    this.checked = slots.length;
    this.wait = new SlotWait(owner.messenger, group, slots);
    wait.listen(this);
  }

  /** It depends only on what all ranks know. */
  static boolean suits(Kind kind, long blockBytes, int ranks) {
    return switch (kind) {
      case BARRIER -> true;
      case BROADCAST, ALL_GATHER -> blockBytes <= Slots.CAPACITY_BYTES;
      case REDUCE, ALL_REDUCE ->
          blockBytes <= Math.min(Slots.CAPACITY_BYTES, MAX_READ_BYTES / ranks);
      case ALL_TO_ALL -> blockBytes <= Slots.CAPACITY_BYTES / ranks;
      default -> false;
    };
  }

  /** After the last call has ended. */
  void close() {
    // A job's own communicator closes after its transport.
    if (Arrays.stream(slots).allMatch(slot -> slot.scope().isAlive())) {
      checkArrived();
      owner.slotPool.release(group, tickets);
    }
  }

  @Override
  public void start(Collective call) {
    if (current == null) {
      current = call;
      advance();
    } else {
      queued.add(call);
    }
  }

  @Override
  public void cancel(Collective call) {
    if (call == current) {
      wait.cancel();
    } else if (queued.remove(call)) {
      call.finish();
    }
  }

  @Override
  public List<PeerOperation> awaited() {
    return wait.isWaiting() ? List.of(wait) : List.of();
  }

  @Override
  public int tick(Collective call) {
    return call == current ? ++idleTicks : Integer.MAX_VALUE;
  }

  @Override
  public void settled(Operation ended) {
    Failure failure = ended.failure();
    if (failure != null) {
      requireNonNull(current).giveUp(failure);
    }
    advance();
  }

  private void advance() {
    for (Collective call; (call = current) != null && !wait.isWaiting(); ) {
      int missing = call.hasFailed() ? -1 : proceed(call);
      if (missing < 0 || call.hasFailed()) {
        current = queued.poll();
        written = false;
        call.finish();
      } else {
        idleTicks = 0;
        owner.noteWait();
        wait.start(
            missing, Collectives.tagOf(call.number), Slots.bufferOf(round), stampOf(missing));
      }
    }
  }

  /** Goes as far as it can, and returns the rank whose stamp it lacks, or -1 at the end. */
  private int proceed(Collective call) {
    Plan plan = call.plan;
    try {
      if (!written) {
        if (!checkInOrder() || call.hasFailed()) {
          return checked;
        }
        write(call);
      }
      if (!plan.kind.hasRoot() || (plan.kind == Kind.REDUCE && plan.root == group.rank())) {
        if (!checkInOrder()) {
          return checked;
        }
      } else if (plan.kind == Kind.BROADCAST && !arrivesSoon(plan.root)) {
        return plan.root;
      } else {
        // Of two ranks that differ and wait for nobody, at least one then sees the other.
        VarHandle.fullFence();
        checkArrived();
      }
      if (!call.hasFailed() && call.into.bytes() > 0) {
        read(call);
      }
    } catch (IllegalStateException _) {
      call.giveUp(Failure.of(Layout.CLOSED_ARENA));
    }
    return -1;
  }

  private void write(Collective call) {
    MemorySegment own = slots[group.rank()];
    long buffer = Slots.bufferOf(round + 1);
    call.data.pack(0, call.data.bytes(), own, buffer + dataOffset(call.plan));
    Signature signature = call.plan.signature;
    own.set(
        JAVA_LONG,
        buffer + TAG_AND_CALL,
        (long) signature.call() << 32 | Collectives.tagOf(call.number));
    own.set(JAVA_LONG, buffer + SIZE, signature.size());
    round++;
    Slots.publish(own, buffer, stampOf(group.rank()));
    written = true;
    roundNumber = call.number;
    checked = 0;
    for (Runnable waker : wakers) {
      waker.run();
    }
  }

  private void read(Collective call) {
    Plan plan = call.plan;
    long data = Slots.bufferOf(round) + dataOffset(plan);
    if (plan.reduction != null) {
      Throwable thrown =
          SharedReduction.run(plan.reduction, owner.workbench, slots, data, call.into);
      if (thrown != null) {
        call.giveUp(Failure.of("the operator threw " + thrown, thrown));
      }
    } else if (plan.kind == Kind.BROADCAST) {
      call.into.unpack(0, plan.size, slots[plan.root], data);
    } else {
      long block = plan.kind == Kind.ALL_TO_ALL ? data + group.rank() * plan.size : data;
      for (int rank = 0; rank < slots.length; rank++) {
        call.into.unpack(rank * plan.size, plan.size, slots[rank], block);
      }
    }
  }

  /** Longer data lies apart from the line that the readers poll while it is written. */
  private long dataOffset(Plan plan) {
    long bytes = plan.kind == Kind.ALL_TO_ALL ? plan.size * slots.length : plan.size;
    return bytes <= Slots.LINE_BYTES - SHORT_DATA ? SHORT_DATA : 2 * Slots.LINE_BYTES;
  }

  /** Returns whether all ranks have written the last round. */
  private boolean checkInOrder() {
    while (checked < slots.length && (checked == group.rank() || arrivesSoon(checked))) {
      check(checked++);
    }
    return checked == slots.length;
  }

  private void checkArrived() {
    for (int rank = checked; rank < slots.length; rank++) {
      if (hasArrived(rank)) {
        check(rank);
      }
    }
  }

  private boolean arrivesSoon(int rank) {
    for (int looks = owner.messenger.tuning.crowded() ? 0 : LOOKS; !hasArrived(rank); looks--) {
      if (looks == 0) {
        return false;
      }
      owner.messenger.pause();
    }
    return true;
  }

  private boolean hasArrived(int rank) {
    return Slots.read(slots[rank], Slots.bufferOf(round)) == stampOf(rank);
  }

  private void check(int rank) {
    long buffer = Slots.bufferOf(round);
    MemorySegment own = slots[group.rank()];
    long tagAndCall = slots[rank].get(JAVA_LONG, buffer + TAG_AND_CALL);
    long size = slots[rank].get(JAVA_LONG, buffer + SIZE);
    long ownTagAndCall = own.get(JAVA_LONG, buffer + TAG_AND_CALL);
    long ownSize = own.get(JAVA_LONG, buffer + SIZE);
    if (tagAndCall != ownTagAndCall || size != ownSize) {
      owner.compare(
          roundNumber,
          new Signature((int) (ownTagAndCall >>> 32), ownSize),
          rank,
          (int) tagAndCall,
          new Signature((int) (tagAndCall >>> 32), size));
    }
  }

  private long stampOf(int rank) {
    return SlotPool.stamp(tickets[rank], round);
  }
}
