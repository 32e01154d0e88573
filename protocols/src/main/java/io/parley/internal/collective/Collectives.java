package io.parley.internal.collective;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.membership.Evictions;
import io.parley.internal.reduce.Workbench;
import io.parley.internal.request.Contexts;
import io.parley.internal.request.Messenger;
import io.parley.internal.schedule.Hosts;
import io.parley.internal.schedule.Scratch;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One group's collectives: it numbers them, and checks that every rank makes the same calls. When
 * one fails here, the ranks can no longer agree on what comes next, so it tells the others, and
 * that collective and all later ones fail everywhere.
 */
public final class Collectives implements Contexts.Owner {
  /** A notice: the call's tag and signature, from a rank that is kept waiting. */
  private static final byte CALLING = 0;

  /** A notice: the first failed call's tag, then the failure. */
  private static final byte BROKEN = 1;

  final Messenger messenger;
  final Group group;
  final Plans plans;
  final Hosts hosts;
  private final long ownHost;
  final Workbench workbench;
  final SlotPool slotPool;

  /** Null if the group's small calls must use messages too, and once it is closed. */
  @Nullable SlotRunner slots;

  final AlgorithmTable table;
  private final long context;
  private final Evictions evictions;
  private final CallLog log = new CallLog();
  private final Running running = new Running();
  private @Nullable Failure broken;
  private long brokenFrom = Long.MAX_VALUE;
  private boolean reported;
  private boolean ticking;
  private @Nullable Runnable whenClosed;

  /** Opens the group's context for collectives. */
  public Collectives(Messenger messenger, Group group, Scratch scratch, SlotPool slotPool) {
    this.messenger = messenger;
    this.group = group;
    this.plans = new Plans(this, scratch);
    this.hosts = new Hosts(group, messenger.transport);
    this.ownHost = messenger.transport.hostOf(group.peerOf(group.rank()));
    this.workbench = scratch.workbench();
    this.slotPool = slotPool;
    this.table =
        new AlgorithmTable(
            messenger.tuning.collectives(), group.size(), messenger.tuning.crowded());
    this.context = group.collectiveContext();
    long[] tickets = group.isWorld() ? slotPool.reserveFirst(group) : group.slotTickets();
    this.slots =
        tickets != null && slotPool.admit(group, tickets) ? new SlotRunner(this, tickets) : null;
    this.evictions = Evictions.cover(messenger, group);
    messenger.peers.verdictsOn(group).forEach(this::failIfDead);
    messenger.contexts.open(context, this);
  }

  static int tagOf(long number) {
    return (int) number & Integer.MAX_VALUE;
  }

  /** Alike for the ranks that share this one's host. Any thread may ask. */
  public long ownHost() {
    return ownHost;
  }

  /** Those that are running go on. {@code afterwards} runs once they have ended. */
  public void close(Runnable afterwards) {
    whenClosed = afterwards;
    if (running.isEmpty()) {
      if (slots != null) {
        slots.close();
        slots = null;
      }
      messenger.contexts.close(context);
      evictions.stopCovering(group);
      afterwards.run();
    }
  }

  /** A mismatch that no call at this rank has thrown. */
  public @Nullable Failure unreportedMismatch() {
    return !reported && broken != null && broken.kind() == Failure.Kind.MISMATCH ? broken : null;
  }

  /** Fails those that are running, and all later ones, at this rank alone. */
  public void failAll(Failure why) {
    breakFrom(0, why);
    // Whatever broke them before, revoking or aborting is what later calls should name.
    broken = why.equals(group.revocation()) ? why : broken;
  }

  @Override
  public boolean keeps(int peer, int tag, int call, long callBytes) {
    long number = numberOf(tag);
    return group.rankOf(peer) >= 0
        && witness(group.rankOf(peer), number, new Signature(call, callBytes), true);
  }

  @Override
  public void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
    byte kind = notice.get();
    long number = numberOf(notice.getInt());
    if (group.rankOf(peer) < 0 || (kind != CALLING && kind != BROKEN)) {
      throw new MalformedFrameException("a notice that no member of a group would send");
    } else if (kind == CALLING) {
      witness(group.rankOf(peer), number, new Signature(notice.getInt(), notice.getLong()), false);
    } else {
      breakFrom(number, Failure.decode(notice));
    }
  }

  /** Even a rank that has no message for the dead one may depend on another that does. */
  @Override
  public void onDeparture(Departure departure) {
    if (departure.dead() && group.rankOf(departure.peer()) >= 0) {
      messenger.peers.verdictsOn(group).forEach(this::failIfDead);
    }
  }

  @Override
  public void onAbort(Failure why) {
    failAll(why);
  }

  @Override
  public boolean tick() {
    ticking = false;
    running.stream().forEach(collective -> ticking |= collective.tick());
    return ticking;
  }

  /** A collective is left waiting for its round. */
  void noteWait() {
    if (!ticking) {
      ticking = true;
      messenger.contexts.startTicking(this);
    }
  }

  void enrol(Collective collective) {
    collective.number = log.started();
    running.add(collective);
    CallLog.Entry other = log.start(collective.plan.signature);
    if (broken != null && collective.number >= brokenFrom) {
      collective.fail(broken);
    } else if (other != null && !other.signature().fits(collective.plan.signature)) {
      mismatch(
          collective.number,
          group.rank(),
          collective.plan.signature,
          other.rank(),
          other.signature());
    }
  }

  void retire(Collective collective, @Nullable Failure failure) {
    running.remove(collective);
    if (failure != null && failure.kind() == Failure.Kind.MISMATCH) {
      reported = true;
      messenger.observer.mismatchReported();
    }
    if (whenClosed != null) {
      close(whenClosed);
    }
  }

  void tellCall(int peer, Collective collective) {
    ByteBuffer notice = notice(CALLING, collective.number);
    notice.putInt(collective.plan.signature.call()).putLong(collective.plan.signature.size());
    messenger.contexts.notify(peer, context, notice);
  }

  Failure mismatch(long number, int rank, Signature called, int otherRank, Signature other) {
    return mismatch(number, Signature.contrast(rank, called, otherRank, other));
  }

  /** Judges another rank's call, which is in the same round of slots as one of this rank's. */
  void compare(long number, Signature own, int rank, int theirTag, Signature theirs) {
    long theirNumber = numberOf(theirTag);
    if (theirNumber == number && !own.agrees(theirs)) {
      mismatch(number, group.rank(), own, rank, theirs);
    } else if (theirNumber < number) {
      // This rank made that call by messages. Naming what it was helps, if it is still known.
      if (witness(rank, theirNumber, theirs, false)) {
        mismatch(theirNumber, somethingElse(rank, theirs, group.rank()));
      }
    } else if (theirNumber > number) {
      mismatch(number, somethingElse(group.rank(), own, rank));
    }
  }

  /** A collective has failed here, for a reason that the other ranks may never see. */
  void spreadFailure(Collective collective, Failure why) {
    if (group.abortCause() != null) {
      return; // Every rank hears of that, and should name nothing else.
    }
    Failure forOthers = why;
    if (why.kind() != Failure.Kind.PEER_FAILED && why.kind() != Failure.Kind.MISMATCH) {
      String cause = why.equals(Failure.CANCELLED) ? "it was interrupted" : why.message();
      forOthers =
          Failure.of(
              "rank " + group.rank() + " gave up in " + collective.describe() + ", since " + cause);
    }
    // A rank that is lost leads to a verdict, which fails the others' calls and names the right
    // one.
    if (messenger.peers.departuresFrom(group).stream().anyMatch(Departure::dead)) {
      breakFrom(collective.number, forOthers);
    } else {
      breakEverywhere(collective.number, forOthers);
    }
  }

  /** Checks a peer's call against what is known, and returns whether its messages are wanted. */
  private boolean witness(int rank, long number, Signature theirs, boolean isMessage) {
    if (number >= brokenFrom) {
      return false;
    }
    if (number >= log.started()) {
      CallLog.Entry known = log.foretell(number, new CallLog.Entry(rank, theirs));
      if (known != null && !known.signature().fits(theirs)) {
        mismatch(number, known.rank(), known.signature(), rank, theirs);
      }
      return number < brokenFrom;
    }
    Collective current = running.find(number);
    Signature own = current != null ? current.plan.signature : log.own(number);
    if (own != null && !own.fits(theirs)) {
      mismatch(number, group.rank(), own, rank, theirs);
    } else if (current == null && isMessage) {
      mismatch(number, somethingElse(rank, theirs, group.rank()));
    }
    return number < brokenFrom;
  }

  private static String somethingElse(int rank, Signature called, int otherRank) {
    return "rank "
        + rank
        + " called "
        + called
        + ", but rank "
        + otherRank
        + " called something else";
  }

  private Failure mismatch(long number, String contrast) {
    var failure =
        new Failure(
            Failure.Kind.MISMATCH,
            -1,
            ("in this communicator's collective number %s, %s; every rank must make the"
                    + " same calls in the same order")
                .formatted(number + 1, contrast));
    messenger.observer.mismatched(failure);
    breakEverywhere(number, failure);
    return failure;
  }

  private void breakEverywhere(long number, Failure why) {
    if (number < brokenFrom) {
      breakFrom(number, why);
      ByteBuffer notice = why.encode(notice(BROKEN, number));
      for (int rank = 0; rank < group.size(); rank++) {
        if (rank != group.rank()) {
          messenger.contexts.notify(group.peerOf(rank), context, notice);
        }
      }
    }
  }

  private void breakFrom(long number, Failure why) {
    if (number >= brokenFrom && broken != null) {
      return;
    }
    brokenFrom = number;
    broken = why;
    messenger.observer.abandoned(context);
    running.stream()
        .filter(collective -> collective.number >= number)
        .forEach(collective -> collective.fail(why));
    messenger.defer(() -> messenger.contexts.dropQueued(context, tag -> numberOf(tag) >= number));
  }

  private void failIfDead(Departure verdict) {
    if (verdict.dead()) {
      failAll(group.failureOf(verdict));
    }
  }

  /** The number nearest to this rank's count that has this tag. */
  private long numberOf(int tag) {
    return log.started() + ((tag - (int) log.started()) << 1 >> 1);
  }

  private static ByteBuffer notice(byte kind, long number) {
    return ByteBuffer.allocate(Link.CONTROL_PAYLOAD_BYTES).put(kind).putInt(tagOf(number));
  }
}
