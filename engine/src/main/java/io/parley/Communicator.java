package io.parley;

import io.parley.internal.collective.Collectives;
import io.parley.internal.engine.Endpoint;
import io.parley.internal.layout.Layout;
import io.parley.internal.protocol.Group;
import io.parley.internal.protocol.Operation;
import io.parley.internal.rdma.SharedArena;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * One rank's handle on a group of ranks. Any thread may call it.
 *
 * <p>Messages from one rank to another match in the order in which they were sent, and the oldest
 * receive that fits takes each. Tags are 0 to {@link Integer#MAX_VALUE}. A method whose name starts
 * with {@code i} never blocks, and its buffers belong to Parley until the request has ended. An
 * interrupted call throws {@link CancelledException} only after its buffer is free.
 *
 * <p>Every rank must call the same collectives in the same order. A bad argument is an {@link
 * IllegalArgumentException}, and nothing is sent.
 */
public final class Communicator implements AutoCloseable {
  /** Receives from whichever rank sends. */
  public static final int ANY_SOURCE = -1_000_000_001;

  /** Receives whatever the tag. */
  public static final int ANY_TAG = -1_000_000_002;

  /** A call with this rank moves nothing and ends at once; it saves special cases at edges. */
  public static final int NO_PEER = -1_000_000_003;

  private final Endpoint endpoint;
  private final Group group;
  private final Messages messages;
  private final Collectives collectives;

  Communicator(Endpoint endpoint, Group group) {
    this.endpoint = endpoint;
    this.group = group;
    this.messages = new Messages(endpoint.messenger(), group);
    this.collectives = endpoint.locked(() -> new Collectives(endpoint.messenger(), group));
  }

  /** This rank, from 0. */
  public int rank() {
    return group.rank();
  }

  public int size() {
    return group.size();
  }

  /**
   * A shared arena whose memory peers on this host can map, which makes large messages fastest. It
   * outlives this communicator; close it yourself.
   */
  public Arena newArena() {
    return SharedArena.open();
  }

  /**
   * A snapshot for this rank. Payload sent or received, by protocol: {@code bytes.eager}, {@code
   * bytes.streamed}, {@code bytes.get}, {@code bytes.put}. Levels: {@code bytes.unexpected}, {@code
   * requests.open}, {@code registrations.open}, {@code transfers.open}.
   */
  public Map<String, Long> counters() {
    return endpoint.locked(endpoint.messenger()::counters);
  }

  /** Blocks until the buffer may be reused, which may or may not be before a receive matches. */
  public void send(Buffer data, int to, int tag) {
    checkOpen();
    Operation unfinished = messages.startSend(endpoint, data, to, tag);
    if (unfinished != null) {
      Outcomes.complete(endpoint, unfinished);
    }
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
    Operation receive = run(messages.receive(into, from, tag));
    Status status = Outcomes.status(receive);
    messages.recycle(receive);
    return status;
  }

  /**
   * Sends and receives at once, so that ranks in a ring cannot deadlock. The buffers must differ.
   */
  public Status sendReceive(
      Buffer data, int to, int sendTag, Buffer into, int from, int receiveTag) {
    Operation send = messages.send(data, to, sendTag, false);
    Operation receive = start(messages.receive(into, from, receiveTag));
    try {
      run(send);
    } catch (RuntimeException failure) {
      endpoint.abandon(receive);
      throw failure;
    }
    Outcomes.complete(endpoint, receive);
    return Outcomes.status(receive);
  }

  /** Blocks until a fitting message is there, and leaves it queued. */
  public Status probe(int from, int tag) {
    return Outcomes.status(run(messages.probe(from, tag, false)));
  }

  /** As {@link #probe}, but never blocks. */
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
   */
  public CompletionStage<Message> nextMessage(int from, int tag) {
    Operation probe = start(messages.probe(from, tag, true));
    var message = new Message(endpoint, probe);
    return Outcomes.stage(endpoint, probe, () -> message);
  }

  /** The blocking form of {@link #nextMessage}. */
  public Message awaitMessage(int from, int tag) {
    return new Message(endpoint, run(messages.probe(from, tag, true)));
  }

  /** Starts a {@link #send}. */
  public Request isend(Buffer data, int to, int tag) {
    return request(messages.send(data, to, tag, false));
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

  /** Blocks until every rank has called it. */
  public void barrier() {
    run(collectives.barrier());
  }

  /** Gives every rank the root's data. */
  public void broadcast(Buffer data, int root) {
    messages.checkRank("root", root);
    run(collectives.broadcast(root == rank() ? data.layout : data.writable(), data.type, root));
  }

  /**
   * Puts each rank's data, in rank order, in the root's {@code into}. Others may pass an empty one.
   */
  public void gather(Buffer data, Buffer into, int root) {
    messages.checkRank("root", root);
    if (root == rank()) {
      into.checkHolds(data, size());
    }
    run(
        collectives.gather(
            data.layout, root == rank() ? into.writable() : Layout.EMPTY, data.type, root));
  }

  /** Combines all ranks' data element by element, and gives every rank the same bits. */
  public void allReduce(Buffer data, Buffer into, Op op) {
    into.checkHolds(data, 1);
    run(collectives.allReduce(data.layout, into.writable(), op.reducerFor(data)));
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

  /**
   * Leaves the job. Unmatched receives are cancelled; sends and matched receives get {@code
   * parley.close-timeout} to finish. Never waits for peers to close.
   */
  @Override
  public void close() {
    endpoint.close();
  }

  @Override
  public String toString() {
    return "rank " + rank() + " of " + size();
  }

  private void checkOpen() {
    if (endpoint.isClosed()) {
      throw new IllegalStateException("the communicator is closed");
    }
  }

  private Operation start(Operation operation) {
    checkOpen();
    return endpoint.start(operation);
  }

  private Operation run(Operation operation) {
    Outcomes.complete(endpoint, start(operation));
    return operation;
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
