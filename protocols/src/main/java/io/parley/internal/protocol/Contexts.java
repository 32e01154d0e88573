package io.parley.internal.protocol;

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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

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

    /** Called once in each {@link Tuning.Collectives#patienceNs}. */
    default void tick() {}

    /** Whether more ticks would make it act. */
    default boolean awaitsTicks() {
      return false;
    }

    /** The endpoint is closing, or has failed. */
    default void onClose(Failure why) {}
  }

  private record EarlyNotice(Channel channel, long context, ByteBuffer notice) {}

  /** Bounds what is kept for contexts that may never open. */
  private static final int MAX_EARLY_NOTICES = 1 << 16;

  private final Messenger messenger;
  private final Map<Long, Owner> owners = new LinkedHashMap<>();
  private final List<Arrival> earlyMessages = new ArrayList<>();
  private final List<EarlyNotice> earlyNotices = new ArrayList<>();

  /** An endpoint begins by expecting its first communicator. */
  private int expected = 1;

  private long tickedNs;

  Contexts(Messenger messenger) {
    this.messenger = messenger;
  }

  /** From now until {@link #stopExpecting}, peers may use contexts that are not open here. */
  public void expect() {
    expected++;
  }

  public void stopExpecting() {
    if (--expected == 0) {
      earlyMessages.forEach(messenger.matcher::refuseIfQueued);
      earlyMessages.clear();
      earlyNotices.clear();
    }
  }

  public void open(long context, Owner owner) {
    owners.put(context, owner);
    for (Arrival arrival : take(earlyMessages, early -> early.context == context)) {
      if (!keeps(arrival)) {
        messenger.matcher.refuseIfQueued(arrival);
      }
    }
    for (EarlyNotice early : take(earlyNotices, early -> early.context == context)) {
      try {
        deliver(early.channel, context, early.notice);
      } catch (MalformedFrameException malformed) {
        early.channel.reject(String.valueOf(malformed.getMessage()));
      }
    }
  }

  /** Receives that are posted can still be met. Other messages are refused from now on. */
  public void close(long context) {
    owners.remove(context);
    messenger.matcher.refuseQueued(arrival -> arrival.context == context);
  }

  /** Drops queued messages, as if {@link Owner#keeps} had not wanted them. */
  public void dropQueued(long context, IntPredicate tags) {
    messenger.matcher.refuseQueued(
        arrival ->
            arrival.context == context
                && tags.test(arrival.tag)
                && !(arrival instanceof Announcement));
  }

  /**
   * Sends up to {@link Link#CONTROL_PAYLOAD_BYTES}, from the buffer's start to its position, to the
   * context's owner at a peer. It keeps its place among this endpoint's messages.
   */
  public void notify(int peer, long context, ByteBuffer notice) {
    Channel channel = messenger.channel(peer);
    if (channel.departure == null && messenger.mayOpenChannels()) {
      var frame = new Frame(FrameKind.NOTICE);
      frame.context = context;
      frame.carry(
          Layout.of(MemorySegment.ofBuffer(notice.duplicate().flip())), 0, notice.position());
      channel.submit(Outgoing.envelope(frame));
    }
  }

  /** Whether an idle endpoint would act if time passed. */
  public boolean awaitTicks() {
    return owners.values().stream().anyMatch(Owner::awaitsTicks);
  }

  boolean keeps(Arrival arrival) {
    Owner owner = owners.get(arrival.context);
    if (owner == null) {
      return expected > 0 && earlyMessages.add(arrival);
    }
    return owner.keeps(arrival.channel.peer, arrival.tag, arrival.call, arrival.callBytes)
        || arrival instanceof Announcement;
  }

  void deliver(Channel channel, long context, ByteBuffer notice) throws MalformedFrameException {
    Owner owner = owners.get(context);
    if (owner != null) {
      try {
        owner.onNotice(channel.peer, notice);
      } catch (BufferUnderflowException _) {
        throw new MalformedFrameException("a notice ends too soon");
      }
    } else if (expected > 0 && earlyNotices.size() < MAX_EARLY_NOTICES) {
      earlyNotices.add(new EarlyNotice(channel, context, notice));
    }
  }

  void service(long nowNs) {
    if (Math.abs(nowNs - tickedNs) >= messenger.tuning.collectives().patienceNs()) {
      tickedNs = nowNs;
      tellAll(Owner::tick);
    }
  }

  void tellAll(Consumer<Owner> news) {
    List.copyOf(owners.values()).forEach(news);
  }

  private static <T> List<T> take(List<T> from, Predicate<T> which) {
    List<T> taken = from.stream().filter(which).toList();
    from.removeIf(which);
    return taken;
  }
}
