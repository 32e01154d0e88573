package io.parley.internal.collective;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Link;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.request.Receive;
import io.parley.internal.request.Send;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link Subsets}. Each member reports to the lowest, which answers once all have. So
 * no member can use the new group before all the others expect its traffic.
 */
public final class SubsetFounding<T> extends Operation {
  /** A report is a digest of the call's id and list, and a ticket for a slot. */
  private static final int REPORT_BYTES = 2 * Long.BYTES;

  /** An answer: the members' tickets. */
  private static final byte FOUNDED = 0;

  /** An answer: the failure. */
  private static final byte FAILED = 1;

  private final Subsets owner;
  private final Messenger messenger;
  private final Group parent;
  private final List<Integer> members;
  private final int leader;
  private final Function<Group, T> founder;
  private final long[] tickets;
  private final List<PeerOperation> receives = new ArrayList<>();
  private long id;
  private long ticket;
  private int pending;
  private @Nullable Failure firstFailure;
  private @Nullable T result;

  SubsetFounding(Subsets owner, List<Integer> members, Function<Group, T> founder) {
    this.owner = owner;
    this.messenger = owner.parent.messenger;
    this.parent = owner.parent.group;
    this.members = members;
    this.leader = Collections.min(members);
    this.founder = founder;
    this.tickets = new long[members.size()];
  }

  public T result() {
    return requireNonNull(result);
  }

  @Override
  public void start() {
    id = owner.enrol(this, digest(0, members.stream().sorted().toList()));
    messenger.contexts.expect();
    ticket = owner.parent.slotPool.reserve(parent);
    tickets[members.indexOf(parent.rank())] = ticket;
    long digest = digest(id, members);
    firstFailure = parent.refusalOf(parent.peerOf(parent.rank()));
    // Held above zero while receives start, since one may end at once.
    pending = 1;
    if (parent.rank() == leader) {
      for (int i = 0; i < members.size(); i++) {
        int index = i;
        if (members.get(index) != leader) {
          receive(members.get(index), REPORT_BYTES, report -> takeReport(index, digest, report));
        }
      }
    } else {
      receive(leader, Link.CONTROL_PAYLOAD_BYTES + Long.BYTES * tickets.length, this::takeAnswer);
      send(leader, ByteBuffer.allocate(REPORT_BYTES).putLong(digest).putLong(ticket));
    }
    countDown();
  }

  /** The other ranks count on this one. */
  @Override
  public boolean cancel() {
    return false;
  }

  @Override
  public void abandon() {
    fail(Failure.CANCELLED);
  }

  @Override
  public String describe() {
    return "subset of " + members.size() + " ranks";
  }

  @Override
  public List<PeerOperation> awaited() {
    return receives.stream().filter(receive -> !receive.hasEnded()).toList();
  }

  void fail(Failure why) {
    if (!hasEnded()) {
      note(why);
      awaited().forEach(PeerOperation::cancel);
    }
  }

  private void takeReport(int index, long digest, ByteBuffer report) {
    if (report.remaining() == REPORT_BYTES && report.getLong() == digest) {
      tickets[index] = report.getLong();
    } else {
      note(
          new Failure(
              Failure.Kind.MISMATCH,
              -1,
              "ranks %s and %s called subset with different lists; all must pass the same ranks in the same order"
                  .formatted(leader, members.get(index))));
    }
  }

  private void takeAnswer(ByteBuffer answer) {
    try {
      if (answer.get() == FOUNDED) {
        answer.asLongBuffer().get(tickets);
      } else {
        note(Failure.decode(answer));
      }
    } catch (MalformedFrameException | BufferUnderflowException _) {
      note(Failure.of("the answer of rank " + leader + " is malformed"));
    }
  }

  private void countDown() {
    if (--pending == 0) {
      messenger.defer(this::finish);
    }
  }

  private void finish() {
    note(parent.revocation());
    if (parent.rank() == leader) {
      ByteBuffer answer = answer();
      members.stream().filter(member -> member != leader).forEach(member -> send(member, answer));
    }
    if (firstFailure == null) {
      Group group = parent.subgroup(members, id);
      group.useSlots(tickets);
      result = founder.apply(group);
    } else {
      owner.parent.slotPool.giveBack(ticket);
      messenger.observer.abandoned(parent.subsetContext());
    }
    messenger.contexts.stopExpecting();
    owner.retire(this);
    end(firstFailure);
  }

  private ByteBuffer answer() {
    Failure why = firstFailure;
    if (why == null) {
      ByteBuffer answer = ByteBuffer.allocate(1 + Long.BYTES * tickets.length).put(FOUNDED);
      Arrays.stream(tickets).forEach(answer::putLong);
      return answer;
    }
    Failure forOthers =
        why.kind() == Failure.Kind.CANCELLED
            ? Failure.of("rank " + leader + " gave up, since " + why.message())
            : why;
    return forOthers.encode(ByteBuffer.allocate(Link.CONTROL_PAYLOAD_BYTES).put(FAILED));
  }

  private void receive(int from, int most, Consumer<ByteBuffer> reader) {
    var bytes = new byte[most];
    var receive =
        new Receive(
            messenger, parent, Layout.of(bytes), ElementType.BYTE, from, Collectives.tagOf(id));
    receives.add(receive);
    pending++;
    begin(
        receive,
        _ -> {
          if (receive.failure() == null) {
            reader.accept(ByteBuffer.wrap(bytes, 0, (int) receive.bytes()));
          }
          note(receive.failure());
          countDown();
        });
  }

  /**
   * Nobody waits for it: a report that is lost fails this call, and an answer only its receiver's.
   */
  private void send(int to, ByteBuffer message) {
    Layout data = Layout.of(MemorySegment.ofBuffer(message.duplicate().flip()));
    begin(
        new Send(messenger, parent, data, ElementType.BYTE, to, Collectives.tagOf(id), false),
        send -> {
          Failure why = send.failure();
          if (why != null && to == leader) {
            messenger.defer(() -> fail(why));
          }
        });
  }

  private void begin(PeerOperation step, Listener listener) {
    step.useContext(parent.subsetContext());
    step.listen(listener);
    step.start();
  }

  private void note(@Nullable Failure why) {
    firstFailure = firstFailure == null ? why : firstFailure;
  }

  private static long digest(long seed, List<Integer> ranks) {
    long digest = seed;
    for (int rank : ranks) {
      digest = Group.mix(digest, rank);
    }
    return digest;
  }
}
