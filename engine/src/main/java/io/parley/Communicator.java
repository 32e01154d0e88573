package io.parley;

import static java.util.Objects.requireNonNull;

import io.parley.internal.agreement.Agreement;
import io.parley.internal.agreement.Agreements;
import io.parley.internal.collective.Founding;
import io.parley.internal.collective.SubsetFounding;
import io.parley.internal.collective.Subsets;
import io.parley.internal.group.Group;
import io.parley.internal.membership.Aborts;
import io.parley.internal.membership.Membership;
import io.parley.internal.rdma.SharedArena;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Survey;
import io.parley.internal.runtime.Driver;
import io.parley.internal.runtime.Endpoint;
import java.lang.foreign.Arena;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * One rank's handle on a group of ranks. Any thread may call it.
 *
 * <p>Messages from one rank to another match in the order in which they were sent, and the oldest
 * receive that fits takes each. Tags are 0 to {@link Integer#MAX_VALUE}.
 *
 * <p>A method whose name starts with {@code i} never blocks, and its buffers belong to Parley until
 * its request or stage has ended. The other sends, receives and collectives block until this rank's
 * part is done, and their buffers are free when they return or throw. An interrupt cancels such a
 * call if it still can, with {@link CancelledException}, and stays set.
 *
 * <p>Every rank must call the same collectives in the same order, or gets a {@link
 * CollectiveMismatchException}. A collective works in place when its data is the very memory and
 * layout of its result, or of this rank's block of it; buffers must not overlap otherwise. When a
 * collective fails on one rank, it and all later ones on this communicator fail on every rank that
 * has not finished them.
 *
 * <p>Objects go through Pekko's serialization, and every result is a copy, even of a rank's own
 * object. In a job, Java serialization is on and {@code application.conf} may bind other
 * serializers; in a group from {@link Parley#join}, the actor system's rules hold. In a collective,
 * an object that cannot be serialized or read fails only the ranks that give or get it.
 *
 * <p>An operation fails with {@link PeerFailedException} if a rank that it needs is gone, with
 * {@link RevokedException} after {@link #revoke}, and with {@link DeadlockException} if its wait
 * can never end. A bad argument is an {@link IllegalArgumentException}, and a call after {@link
 * #close} an {@link IllegalStateException}; either way nothing is sent.
 */
public final class Communicator implements AutoCloseable {
  /** As the source of a receive or probe: whichever rank sends. */
  public static final int ANY_SOURCE = -1_000_000_001;

  /** As the tag of a receive or probe: any tag. */
  public static final int ANY_TAG = -1_000_000_002;

  /** A call with this rank moves nothing and ends at once; it saves special cases at edges. */
  public static final int NO_PEER = -1_000_000_003;

  /** As the color of {@link #split}: this rank joins no new communicator. */
  public static final int NO_COLOR = -1_000_000_004;

  private final Endpoint endpoint;
  private final Group group;
  private final Membership membership;
  private final MessageCalls messages;
  private final CollectiveCalls calls;
  private final ObjectCalls objects;
  private final FoundingCalls foundings;
  private final RecoveryCalls recovery;
  private final Closing closing;
  private final StreamEnd.Tags streamTags = new StreamEnd.Tags();
  private final AtomicBoolean closed = new AtomicBoolean();

  /** Under the endpoint's lock. */
  Communicator(Endpoint endpoint, Group group, Closing.Scope scope, ObjectCodec codec) {
    this.endpoint = endpoint;
    this.group = group;
    this.messages = new MessageCalls(endpoint, group);
    var collectives = endpoint.openCollectives(group);
    this.calls = new CollectiveCalls(collectives, group);
    var subsets = new Subsets(collectives);
    this.membership =
        new Membership(
            endpoint.messenger(),
            group,
            why -> {
              collectives.failAll(why);
              subsets.onClose(why);
            });
    var agreements = new Agreements(endpoint.messenger(), group);
    this.objects = new ObjectCalls(group, codec, collectives, this::run);
    this.foundings = new FoundingCalls(endpoint, group, collectives, subsets, codec);
    this.recovery = new RecoveryCalls(agreements, group, foundings);
    this.closing = new Closing(endpoint, scope, membership, agreements, collectives, subsets);
  }

  /** This rank, from 0. */
  public int rank() {
    return group.rank();
  }

  /** The number of ranks, dead ones included. */
  public int size() {
    return group.size();
  }

  /**
   * A shared arena whose memory peers on this host can map, which makes large messages fastest.
   * Without Linux it is an ordinary shared arena. It outlives this communicator; close it yourself.
   */
  public Arena newArena() {
    return SharedArena.open();
  }

  /**
   * A snapshot for this rank, over all its communicators. Payload sent or received, by protocol:
   * {@code bytes.eager}, {@code bytes.streamed}, {@code bytes.get}, {@code bytes.put}. Levels:
   * {@code bytes.unexpected}, {@code requests.open}, {@code registrations.open}, {@code
   * transfers.open}.
   */
  public Map<String, Long> counters() {
    return endpoint.locked(new Survey(endpoint.messenger())::counters);
  }

  /** Blocks until the buffer may be reused, which may or may not be before a receive matches. */
  public void send(Buffer data, int to, int tag) {
    checkOpen();
    messages.sendAndWait(data, to, tag);
  }

  /** Blocks until a receive has matched and the buffer may be reused. */
  public void sendSync(Buffer data, int to, int tag) {
    run(messages.send(data, to, tag, true));
  }

  /**
   * Blocks until a message is in the buffer, which may be larger than it.
   *
   * @throws TruncatedException if the buffer is smaller
   * @throws TypeMismatchException if the element types differ and neither is bytes
   * @throws PeerFailedException if the sender is gone
   */
  public Status receive(Buffer into, int from, int tag) {
    checkOpen();
    return messages.exchange(Buffer.empty(), NO_PEER, 0, into, from, tag);
  }

  /**
   * Sends and receives at once, so that ranks in a ring cannot deadlock. If both buffers are the
   * very same memory and layout, the message that arrives replaces the one that leaves, which is
   * held in a copy meanwhile. They must not overlap in any other way.
   *
   * @return the status of the receive
   */
  public Status sendReceive(
      Buffer data, int to, int sendTag, Buffer into, int from, int receiveTag) {
    checkOpen();
    if (to == NO_PEER || from == NO_PEER || !MessageCalls.isInPlace(data, into)) {
      return messages.exchange(data, to, sendTag, into, from, receiveTag);
    }
    // The peer may finish its send before it starts to receive, so no less than a whole copy will
    // do.
    try (var outgoing = new Snapshot(data.layout)) {
      return messages.exchange(data.over(outgoing.layout()), to, sendTag, into, from, receiveTag);
    }
  }

  /** Blocks until a fitting message is there, and leaves it queued. */
  public Status probe(int from, int tag) {
    return Outcomes.status(run(messages.probe(from, tag, false)));
  }

  /** As {@link #probe}, but never blocks: empty if no fitting message is there. */
  public Optional<Status> tryProbe(int from, int tag) {
    Operation probe = messages.probe(from, tag, false);
    endpoint.driver().poll();
    if (!start(probe).hasEnded() && endpoint.cancel(probe)) {
      return Optional.empty();
    }
    Outcomes.check(endpoint, probe);
    return Optional.of(Outcomes.status(probe));
  }

  /**
   * Takes the next fitting message out of the queue, for a size not known beforehand. Never blocks.
   * Cancelling the stage does not withdraw the call.
   */
  public CompletionStage<Message> nextMessage(int from, int tag) {
    return stage(messages.probe(from, tag, true), probe -> new Message(endpoint, probe));
  }

  /** The blocking form of {@link #nextMessage}. */
  public Message awaitMessage(int from, int tag) {
    return new Message(endpoint, run(messages.probe(from, tag, true)));
  }

  /**
   * Tells an actor of each fitting message. The next is taken only when the actor has received the
   * last, by {@link Message#ireceive}; so a slow actor slows the senders, and its mailbox never
   * fills. Never blocks.
   *
   * @param adapter as for {@code pipeToSelf}: is given a message, or else the failure that ends the
   *     subscription
   */
  public <T> Subscription subscribe(
      int from,
      int tag,
      ActorRef<T> actor,
      BiFunction<@Nullable Message, @Nullable Throwable, T> adapter) {
    requireNonNull(actor, "actor");
    requireNonNull(adapter, "adapter");
    if (from == NO_PEER) {
      throw new IllegalArgumentException("a subscription needs a source, not NO_PEER");
    }
    var subscription =
        new Subscription(
            endpoint,
            () -> start(messages.probe(from, tag, true)),
            (message, failure) -> actor.tell(adapter.apply(message, failure)));
    subscription.start(actor);
    return subscription;
  }

  /** Starts a {@link #send}. */
  public Request isend(Buffer data, int to, int tag) {
    Operation send = messages.send(data, to, tag, false);
    checkOpen();
    return new Request(
        endpoint, endpoint.start(send, to == NO_PEER ? Driver.NO_BURST : group.peerOf(to)));
  }

  /** Starts a {@link #sendSync}. */
  public Request isendSync(Buffer data, int to, int tag) {
    return request(messages.send(data, to, tag, true));
  }

  /** Starts a {@link #receive}. */
  public Request ireceive(Buffer into, int from, int tag) {
    return request(messages.receive(into, from, tag));
  }

  /** An {@link #isend} to be started many times, each time with what the buffer then holds. */
  public PersistentRequest persistentSend(Buffer data, int to, int tag) {
    return persistent(() -> messages.send(data, to, tag, false));
  }

  /** An {@link #ireceive} to be started many times. */
  public PersistentRequest persistentReceive(Buffer into, int from, int tag) {
    return persistent(() -> messages.receive(into, from, tag));
  }

  /**
   * Serializes an object, and sends that as {@link #send} would, in order with other messages.
   *
   * @throws ParleyException if it cannot be serialized; nothing is sent
   */
  public void sendObject(Object value, int to, int tag) {
    checkOpen();
    send(objects.outgoing(value, to, tag), to, tag);
  }

  /**
   * Starts a {@link #sendObject}. The object is serialized by the call, and may change after it.
   */
  public Request isendObject(Object value, int to, int tag) {
    checkOpen();
    return isend(objects.outgoing(value, to, tag), to, tag);
  }

  /**
   * Blocks until an object has come, of any size. The message is consumed even if this throws for
   * its contents.
   *
   * @throws TypeMismatchException if it is not of this type, or the message holds no object
   * @throws ParleyException if it cannot be read
   */
  public <T> Received<T> receiveObject(Class<T> type, int from, int tag) {
    ObjectCalls.checkType(type);
    return objects.incoming(run(messages.receiveWhole(from, tag)), type);
  }

  /** Starts a {@link #receiveObject}. Cancelling the stage does not withdraw the call. */
  public <T> CompletionStage<Received<T>> ireceiveObject(Class<T> type, int from, int tag) {
    ObjectCalls.checkType(type);
    return stage(messages.receiveWhole(from, tag), receive -> objects.incoming(receive, type));
  }

  /** Blocks until every rank has called it. */
  public void barrier() {
    run(calls.barrier());
  }

  /** Gives every rank the root's data. */
  public void broadcast(Buffer data, int root) {
    run(calls.broadcast(data, root));
  }

  /**
   * Gives every rank the root's bytes, whose number only the root knows. Others pass an empty
   * array.
   *
   * @return at the root, {@code data} itself; elsewhere a new array
   */
  public byte[] broadcastBytes(byte[] data, int root) {
    byte[][] result = {data};
    run(calls.broadcastBytes(data, root, bytes -> result[0] = bytes));
    return result[0];
  }

  /** Combines all ranks' data element by element, into the root's buffer. Others' are not used. */
  public void reduce(Buffer data, Buffer into, Op op, int root) {
    run(calls.reduce(data, into, op, root));
  }

  /** Combines all ranks' data element by element, and gives every rank the same bits. */
  public void allReduce(Buffer data, Buffer into, Op op) {
    run(calls.allReduce(data, into, op));
  }

  /** As {@link #allReduce(Buffer, Buffer, Op)}, replacing the data by the result. */
  public void allReduce(Buffer inPlace, Op op) {
    allReduce(inPlace, inPlace, op);
  }

  /** Combines one value from each rank. */
  public double allReduce(double value, Op op) {
    double[] values = {value};
    allReduce(Buffer.of(values), op);
    return values[0];
  }

  /** Combines one value from each rank. */
  public long allReduce(long value, Op op) {
    long[] values = {value};
    allReduce(Buffer.of(values), op);
    return values[0];
  }

  /** Gives rank r the data of ranks 0 to r, combined. */
  public void scan(Buffer data, Buffer into, Op op) {
    run(calls.scan(data, into, op, false));
  }

  /** Gives rank r the data of ranks 0 to r − 1, combined. Rank 0's buffer stays as it is. */
  public void exclusiveScan(Buffer data, Buffer into, Op op) {
    run(calls.scan(data, into, op, true));
  }

  /** Combines all ranks' data, which has a block for each rank, and gives each rank its block. */
  public void reduceScatter(Buffer data, Buffer into, Op op) {
    run(calls.reduceScatter(data, into, op));
  }

  /** With a buffer for each rank's block. Every rank's list has the same counts. */
  public void reduceScatter(List<Buffer> data, Buffer into, Op op) {
    run(calls.reduceScatter(data, into, op));
  }

  /** Puts each rank's data, in rank order, in the root's {@code into}. Others' are not used. */
  public void gather(Buffer data, Buffer into, int root) {
    run(calls.gather(data, into, root));
  }

  /**
   * With a buffer of the right count for each rank. Others than the root may pass an empty list.
   */
  public void gather(Buffer data, List<Buffer> into, int root) {
    run(calls.gather(data, into, root));
  }

  /** Gives each rank its block of the root's {@code data}. Others' data is not used. */
  public void scatter(Buffer data, Buffer into, int root) {
    run(calls.scatter(data, into, root));
  }

  /**
   * With a buffer of the right count for each rank. Others than the root may pass an empty list.
   */
  public void scatter(List<Buffer> data, Buffer into, int root) {
    run(calls.scatter(data, into, root));
  }

  /** Gives every rank each rank's data, in rank order. */
  public void allGather(Buffer data, Buffer into) {
    run(calls.allGather(data, into));
  }

  /** With a buffer of the right count for each rank. */
  public void allGather(Buffer data, List<Buffer> into) {
    run(calls.allGather(data, into));
  }

  /** Block j of rank r's {@code data} becomes block r of rank j's {@code into}. */
  public void allToAll(Buffer data, Buffer into) {
    run(calls.allToAll(data, into));
  }

  /** With a buffer of the right count for each rank, on both sides. */
  public void allToAll(List<Buffer> data, List<Buffer> into) {
    run(calls.allToAll(data, into));
  }

  /** Gives every rank a copy of the root's object. Others' are not used, and may be null. */
  public <T> T broadcastObject(@Nullable T value, Class<T> type, int root) {
    return objects.broadcast(value, type, root);
  }

  /** Gives the root a copy of each rank's object, in rank order, and the others an empty list. */
  public <T> List<T> gatherObjects(T value, Class<T> type, int root) {
    return objects.gather(value, type, root);
  }

  /** Gives every rank a copy of each rank's object, in rank order. */
  public <T> List<T> allGatherObjects(T value, Class<T> type) {
    return objects.allGather(value, type);
  }

  /** Gives rank r a copy of the root's object r. Others than the root may pass an empty list. */
  public <T> T scatterObjects(List<T> values, Class<T> type, int root) {
    return objects.scatter(values, type, root);
  }

  /** A copy of object j of rank r's list becomes object r of rank j's result. */
  public <T> List<T> allToAllObjects(List<T> values, Class<T> type) {
    return objects.allToAll(values, type);
  }

  /** Starts a {@link #barrier}. */
  public Request ibarrier() {
    return request(calls.barrier());
  }

  /** Starts a {@link #broadcast}. */
  public Request ibroadcast(Buffer data, int root) {
    return request(calls.broadcast(data, root));
  }

  /** Starts a {@link #broadcastBytes}. */
  public CompletionStage<byte[]> ibroadcastBytes(byte[] data, int root) {
    byte[][] result = {data};
    return stage(calls.broadcastBytes(data, root, bytes -> result[0] = bytes), _ -> result[0]);
  }

  /** Starts a {@link #reduce}. */
  public Request ireduce(Buffer data, Buffer into, Op op, int root) {
    return request(calls.reduce(data, into, op, root));
  }

  /** Starts an {@link #allReduce(Buffer, Buffer, Op)}. */
  public Request iallReduce(Buffer data, Buffer into, Op op) {
    return request(calls.allReduce(data, into, op));
  }

  /** Starts an {@link #allReduce(Buffer, Op)}. */
  public Request iallReduce(Buffer inPlace, Op op) {
    return iallReduce(inPlace, inPlace, op);
  }

  /** Starts a {@link #scan}. */
  public Request iscan(Buffer data, Buffer into, Op op) {
    return request(calls.scan(data, into, op, false));
  }

  /** Starts an {@link #exclusiveScan}. */
  public Request iexclusiveScan(Buffer data, Buffer into, Op op) {
    return request(calls.scan(data, into, op, true));
  }

  /** Starts a {@link #reduceScatter(Buffer, Buffer, Op)}. */
  public Request ireduceScatter(Buffer data, Buffer into, Op op) {
    return request(calls.reduceScatter(data, into, op));
  }

  /** Starts a {@link #reduceScatter(List, Buffer, Op)}. */
  public Request ireduceScatter(List<Buffer> data, Buffer into, Op op) {
    return request(calls.reduceScatter(data, into, op));
  }

  /** Starts a {@link #gather(Buffer, Buffer, int)}. */
  public Request igather(Buffer data, Buffer into, int root) {
    return request(calls.gather(data, into, root));
  }

  /** Starts a {@link #gather(Buffer, List, int)}. */
  public Request igather(Buffer data, List<Buffer> into, int root) {
    return request(calls.gather(data, into, root));
  }

  /** Starts a {@link #scatter(Buffer, Buffer, int)}. */
  public Request iscatter(Buffer data, Buffer into, int root) {
    return request(calls.scatter(data, into, root));
  }

  /** Starts a {@link #scatter(List, Buffer, int)}. */
  public Request iscatter(List<Buffer> data, Buffer into, int root) {
    return request(calls.scatter(data, into, root));
  }

  /** Starts an {@link #allGather(Buffer, Buffer)}. */
  public Request iallGather(Buffer data, Buffer into) {
    return request(calls.allGather(data, into));
  }

  /** Starts an {@link #allGather(Buffer, List)}. */
  public Request iallGather(Buffer data, List<Buffer> into) {
    return request(calls.allGather(data, into));
  }

  /** Starts an {@link #allToAll(Buffer, Buffer)}. */
  public Request iallToAll(Buffer data, Buffer into) {
    return request(calls.allToAll(data, into));
  }

  /** Starts an {@link #allToAll(List, List)}. */
  public Request iallToAll(List<Buffer> data, List<Buffer> into) {
    return request(calls.allToAll(data, into));
  }

  /**
   * A collective that gives ranks of one color a communicator of their own, ordered by key and then
   * by their rank here.
   *
   * @param color not negative, or {@link #NO_COLOR}
   * @return null for {@link #NO_COLOR}
   */
  public @Nullable Communicator split(int color, int key) {
    return run(foundings.split(color, key)).result();
  }

  /** Starts a {@link #split}. */
  public CompletionStage<@Nullable Communicator> isplit(int color, int key) {
    Founding<Communicator> founding = foundings.split(color, key);
    return Outcomes.<@Nullable Communicator>stage(endpoint, start(founding), founding::result);
  }

  /** A {@link #split} into the ranks that can share memory, in their present order. */
  public Communicator splitByHost() {
    return requireNonNull(run(foundings.splitByHost()).result());
  }

  /** Starts a {@link #splitByHost}. */
  public CompletionStage<Communicator> isplitByHost() {
    return stage(foundings.splitByHost(), founding -> requireNonNull(founding.result()));
  }

  /** A collective that gives the same ranks a communicator whose messages never meet this one's. */
  public Communicator duplicate() {
    return requireNonNull(run(foundings.duplicate()).result());
  }

  /** Starts a {@link #duplicate}. */
  public CompletionStage<Communicator> iduplicate() {
    return stage(foundings.duplicate(), founding -> requireNonNull(founding.result()));
  }

  /**
   * Gives the listed ranks a communicator of their own, in that order. Only they take part: each
   * must pass the same list, and blocks until all have. Calls for different sets of ranks are
   * independent of each other, and of this communicator's collectives.
   *
   * @return null, at once, at a rank that is not listed
   */
  public @Nullable Communicator subset(int... ranks) {
    checkOpen();
    SubsetFounding<Communicator> founding = foundings.subset(ranks);
    return founding == null ? null : run(founding).result();
  }

  /**
   * A collective that opens this rank's memory to the others. It may be empty, and differ in size
   * from rank to rank. Memory from {@link #newArena} is fastest. Keep it alive until the window is
   * closed.
   */
  public Window expose(Buffer memory) {
    return requireNonNull(run(foundings.expose(memory)).result());
  }

  /**
   * The ranks that this one knows to have died, as a snapshot. One that closed in good order is not
   * among them. Never blocks.
   */
  public Set<Integer> failedRanks() {
    endpoint.driver().poll();
    return Collections.unmodifiableSet(endpoint.locked(membership::failedRanks));
  }

  /**
   * From now on, the deaths that are known so far no longer fail a receive from {@link
   * #ANY_SOURCE}. Never blocks.
   */
  public void acknowledgeFailures() {
    endpoint.run(membership::acknowledgeFailures);
  }

  /**
   * Fails this communicator's pending and later operations at every rank, with {@link
   * RevokedException}, so that all can turn to recovery. One rank is enough to call it, and it
   * never blocks. {@link #agree}, {@link #shrink}, and messages that were already matched still
   * succeed.
   */
  public void revoke() {
    checkOpen();
    endpoint.run(() -> membership.revoke(rank()));
  }

  /**
   * Blocks until every rank that lives has called it, and gives them all the same bitwise AND of
   * their flags, whoever dies meanwhile. Ranks must make their calls of this and {@link #shrink} in
   * the same order, but may have stopped at different collectives.
   */
  public int agree(int flags) {
    return run(recovery.agree(flags)).agreedFlags();
  }

  /** Starts an {@link #agree}. */
  public CompletionStage<Integer> iagree(int flags) {
    return stage(recovery.agree(flags), agreement -> agreement.agreedFlags());
  }

  /**
   * As {@link #agree}, but gives the survivors a communicator of their own, in their old order. A
   * rank that dies during the call may be in it; shrink again when it is missed.
   */
  public Communicator shrink() {
    return run(recovery.shrink()).founded();
  }

  /** Starts a {@link #shrink}. */
  public CompletionStage<Communicator> ishrink() {
    return stage(recovery.shrink(), Agreement::founded);
  }

  /**
   * Gives up the whole job or joined group, whichever of its communicators this is.
   *
   * <p>In a job that the launcher started it never returns. The launcher stops every rank, even
   * under {@code --keep-going}, and exits with the status.
   *
   * <p>Elsewhere it exits no JVM, and returns without blocking. Every rank's pending and later
   * calls fail with a {@link ParleyException} that names this rank and the status, and so does
   * {@link Parley#run}. There is no recovery.
   */
  public void abort(int status) {
    endpoint.teardown().endLaunchedJob(status);
    checkOpen();
    endpoint.run(() -> Aborts.begin(endpoint.messenger(), group, status));
  }

  /**
   * Refuses new calls, and never waits for peers to close. A second call does nothing.
   *
   * <p>On a communicator made from another, pending operations go on. On one from {@link
   * Parley#join}, it leaves the group, and unmatched receives are cancelled. Neither blocks. On the
   * one that a rank began with, it leaves the job: unmatched receives are cancelled, and it blocks
   * while sends and matched receives get {@code parley.close-timeout} to finish.
   */
  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      closing.run();
    }
  }

  @Override
  public String toString() {
    return "rank " + rank() + " of " + size();
  }

  StreamEnd streamEnd(int rank, int tag, boolean writing) {
    checkOpen();
    var down = new MessageCalls(endpoint, group.in(Group.Purpose.DOWNSTREAM));
    var up = new MessageCalls(endpoint, group.in(Group.Purpose.UPSTREAM));
    return new StreamEnd(
        endpoint,
        writing ? down : up,
        writing ? up : down,
        MessageCalls.checkRank(group, "target", rank),
        MessageCalls.checkTag(tag),
        closed::get,
        streamTags);
  }

  private void checkOpen() {
    if (closed.get() || endpoint.isClosed()) {
      throw new IllegalStateException("the communicator is closed");
    }
  }

  private Operation start(Operation operation) {
    checkOpen();
    return endpoint.start(operation);
  }

  private <O extends Operation> O run(O operation) {
    checkOpen();
    Outcomes.complete(endpoint, endpoint.startAndSpin(operation));
    return operation;
  }

  private <O extends Operation, T> CompletionStage<T> stage(O operation, Function<O, T> result) {
    return Outcomes.stage(endpoint, start(operation), () -> result.apply(operation));
  }

  private Request request(Operation operation) {
    return new Request(endpoint, start(operation));
  }

  private PersistentRequest persistent(Supplier<Operation> operations) {
    // Built once and dropped, to check the arguments now.
    Operation _ = operations.get();
    return new PersistentRequest(() -> request(operations.get()));
  }
}
