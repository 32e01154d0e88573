package io.parley.internal.request;

import io.parley.internal.channel.Outgoing;
import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The contexts that are open at an endpoint, and who owns each. A peer can finish making a
 * communicator before this rank has, so traffic for an unknown context is kept while one is being
 * made. At any other time it is for a context that was closed, and is refused.
 */
public final class Contexts {
  /** Hears what happens in one context. Called inside frame handlers, so it defers its work. */
  public interface Owner {
    /**
     * Whether a message that no receive awaits should be queued. An announcement stays anyway,
     * until its sender withdraws it: a refusal would tell the sender that this rank had closed.
     */
    default boolean keeps(int peer, int tag, int call, long callBytes) {
      return true;
    }

    /** Reading past the notice's end counts as malformed too. */
    default void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
      throw new MalformedFrameException("a notice for a context that takes none");
    }

    default void onDeparture(Departure departure) {}

    /** The endpoint is about to forget this departure. */
    default void onForgetting(Departure departure) {}

    /**
     * After {@link Contexts#startTicking}, called once in each {@link
     * Tuning.Collectives#patienceNs} until it returns false.
     */
    default boolean tick() {
      return false;
    }

    /** The endpoint is closing or has failed, or this rank has been evicted. */
    default void onClose(Failure why) {}

    /** A rank has aborted. */
    default void onAbort(Failure why) {
      onClose(why);
    }
  }

  /** What a notice that is kept costs beyond its bytes. */
  private static final int NOTICE_OVERHEAD_BYTES = 128;

  /**
   * Bounds what one peer may send to contexts that are not open. A window's origin, which sends the
   * most, stops at a fiftieth of this.
   */
  private static final long MAX_EARLY_NOTICE_BYTES = 256 << 20;

  private final Messenger messenger;
  private final Long2ObjectHashMap<Context> byId = new Long2ObjectHashMap<>();

  /** Those that hold traffic which came while they were not open. */
  private final Set<Context> unopened = new LinkedHashSet<>();

  private final Set<Owner> ticking = new LinkedHashSet<>();

  /** An endpoint begins by expecting its first communicator. */
  private int expected = 1;

  private long tickedNs;

  /** The last one that was looked up, which is mostly the next one too. */
  private @Nullable Context latest;

  Contexts(Messenger messenger) {
    this.messenger = messenger;
  }

  /** From now until {@link #stopExpecting}, peers may use contexts that are not open here. */
  public void expect() {
    expected++;
  }

  public void stopExpecting() {
    if (--expected == 0) {
      for (Context context : List.copyOf(unopened)) {
        takeEarlyNotices(context);
        close(context.id);
      }
    }
  }

  public void open(long id, Owner owner) {
    Context context = of(id);
    context.owner = owner;
    unopened.remove(context);
    refuseQueued(context, arrival -> !keeps(arrival));
    for (Context.EarlyNotice early : takeEarlyNotices(context)) {
      try {
        deliver(early.peer(), id, early.notice());
      } catch (MalformedFrameException malformed) {
        early.peer().channel.reject(String.valueOf(malformed.getMessage()));
      }
    }
  }

  /** Receives that are posted can still be met. Other messages are refused from now on. */
  public void close(long id) {
    Context context = of(id);
    context.owner = null;
    refuseQueued(context, _ -> true);
    dropIfUnused(context);
  }

  /** Drops queued messages, as if {@link Owner#keeps} had not wanted them. */
  public void dropQueued(long id, IntPredicate tags) {
    Context context = find(id);
    if (context != null) {
      refuseQueued(context, arrival -> tags.test(arrival.tag) && !arrival.isWithItsSender());
    }
  }

  public @Nullable Owner ownerOf(long id) {
    Context context = find(id);
    return context == null ? null : context.owner;
  }

  /**
   * Sends up to {@link Link#CONTROL_PAYLOAD_BYTES}, from the buffer's start to its position, to the
   * context's owner at a peer. It keeps its place among this endpoint's messages.
   */
  public void notify(int peer, long context, ByteBuffer notice) {
    Peer receiver = messenger.peers.get(peer);
    if (receiver.departure == null && !messenger.shutdown.isClosingChannels()) {
      var frame = new Frame(FrameKind.NOTICE);
      frame.context = context;
      frame.carry(
          Layout.of(MemorySegment.ofBuffer(notice.duplicate().flip())), 0, notice.position());
      receiver.channel.submit(Outgoing.envelope(frame));
    }
  }

  /** Whether an idle endpoint would act if time passed. */
  public boolean awaitTicks() {
    return !ticking.isEmpty();
  }

  /** Only owners that wait are ticked, so that idle communicators cost no time. */
  public void startTicking(Owner owner) {
    ticking.add(owner);
  }

  @Nullable Context find(long id) {
    Context context = latest;
    if (context == null || context.id != id) {
      context = byId.get(id);
      latest = context;
    }
    return context;
  }

  /** Made if need be. Whoever empties it calls {@link #dropIfUnused}. */
  Context of(long id) {
    Context context = find(id);
    if (context == null) {
      context = new Context(id);
      byId.put(id, context);
    }
    return context;
  }

  List<Context> all() {
    return new ArrayList<>(byId.values());
  }

  void dropIfUnused(Context context) {
    if (context.isUnused()) {
      byId.remove(context.id);
      latest = null;
      unopened.remove(context);
    }
  }

  boolean keeps(Arrival arrival) {
    Context context = find(arrival.context);
    if (context == null || context.owner == null) {
      if (expected > 0) {
        unopened.add(of(arrival.context));
      }
      return expected > 0;
    }
    int peer = arrival.peer.id;
    return (!context.ignores(peer)
            && context.owner.keeps(peer, arrival.tag, arrival.call, arrival.callBytes))
        || arrival.isWithItsSender();
  }

  void deliver(Peer peer, long id, ByteBuffer notice) throws MalformedFrameException {
    Context context = find(id);
    if (context == null || context.owner == null) {
      keepEarly(peer, id, notice);
    } else if (!context.ignores(peer.id)) {
      try {
        context.owner.onNotice(peer.id, notice);
      } catch (BufferUnderflowException _) {
        throw new MalformedFrameException("a notice ends too soon");
      }
    }
  }

  /** Tells the owners of a group's contexts that a member, perhaps this rank, counts as dead. */
  public void evict(Group group, Departure victim) {
    boolean own = victim.peer() == group.peerOf(group.rank());
    for (long id : group.contexts()) {
      Context context = find(id);
      Owner owner = context == null ? null : context.owner;
      if (context != null && owner != null) {
        context.ignored.add(victim.peer());
        if (own) {
          owner.onClose(group.failureOf(victim));
        }
        owner.onDeparture(victim);
      }
    }
  }

  /** Tells the owners of a group's contexts that a member has closed it. */
  public void leave(Group group, Departure leaver) {
    tellOwners(group, owner -> owner.onDeparture(leaver));
  }

  /** An owner of several of the group's contexts hears it for each. */
  public void tellOwners(Group group, Consumer<Owner> news) {
    LongStream.of(group.contexts())
        .mapToObj(this::ownerOf)
        .flatMap(Stream::ofNullable)
        .toList()
        .forEach(news);
  }

  void service(long nowNs) {
    if (Math.abs(nowNs - tickedNs) >= messenger.tuning.collectives().patienceNs()) {
      tickedNs = nowNs;
      if (!ticking.isEmpty()) {
        tick();
      }
    }
  }

  private void tick() {
    for (Owner owner : List.copyOf(ticking)) {
      if (!owner.tick()) {
        ticking.remove(owner);
      }
    }
  }

  void tellAll(Consumer<Owner> news) {
    all().stream().flatMap(context -> Stream.ofNullable(context.owner)).toList().forEach(news);
  }

  private void keepEarly(Peer peer, long id, ByteBuffer notice) throws MalformedFrameException {
    if (expected == 0) {
      return;
    }
    peer.earlyNoticeBytes += notice.capacity() + NOTICE_OVERHEAD_BYTES;
    if (peer.earlyNoticeBytes > MAX_EARLY_NOTICE_BYTES) {
      throw new MalformedFrameException(
          "it sent over "
              + (MAX_EARLY_NOTICE_BYTES >> 20)
              + " MiB of notices for communicators and windows that this rank does not have");
    }
    Context context = of(id);
    context.earlyNotices.add(new Context.EarlyNotice(peer, notice));
    unopened.add(context);
  }

  private static List<Context.EarlyNotice> takeEarlyNotices(Context context) {
    List<Context.EarlyNotice> taken = List.copyOf(context.earlyNotices);
    context.earlyNotices.clear();
    for (Context.EarlyNotice early : taken) {
      early.peer().earlyNoticeBytes -= early.notice().capacity() + NOTICE_OVERHEAD_BYTES;
    }
    return taken;
  }

  private void refuseQueued(Context context, Predicate<Arrival> which) {
    context.unexpected.all().stream().filter(which).forEach(messenger.matcher::refuseIfQueued);
  }
}
