package io.parley.internal.rdma.fabric;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Posts this end's reads and writes, never more than the provider's queues hold. It has an endpoint
 * of its own, so that it can take operations back by closing it, and peers notice nothing.
 */
final class TransmitQueue {
  private static final int MAX_DEPTH = 128;

  private final Domain domain;
  private final Registrar registrar;
  private final MemorySegment contexts;
  private final @Nullable Operation[] posted;
  private final ArrayDeque<Integer> free = new ArrayDeque<>();
  private final Map<FabricAddress, Long> peers = new HashMap<>();
  private final FabricEndpoint.Completions completions = this::completed;
  private @Nullable FabricEndpoint endpoint;

  /** Is told exactly one of two things about each operation that it posted. */
  interface Sender {
    void ended(Operation operation, @Nullable String problem);

    /** It may or may not have had its effect. It touches local memory no more. */
    void takenBack(Operation operation);
  }

  record Operation(
      Sender sender, FabricAddress peer, FabricEndpoint.Rma rma, LocalMemory.Entry local) {}

  TransmitQueue(Domain domain, Registrar registrar, Arena arena) {
    this.domain = domain;
    this.registrar = registrar;
    this.posted = new Operation[Math.clamp(domain.traits().queueDepth(), 1, MAX_DEPTH)];
    this.contexts =
        arena.allocate(posted.length * FabricEndpoint.CONTEXT_BYTES, FabricEndpoint.CONTEXT_BYTES);
    IntStream.range(0, posted.length).forEach(free::add);
  }

  /** Opened when it is first needed. */
  FabricEndpoint endpoint() throws FabricException {
    if (endpoint == null) {
      endpoint = domain.openInitiator(posted.length);
    }
    return endpoint;
  }

  /** Returns false if it must be tried again after a poll. */
  boolean post(Operation operation) throws FabricException {
    if (free.isEmpty()) {
      return false;
    }
    Long peer = peers.get(operation.peer);
    if (peer == null) {
      peer = endpoint().insert(operation.peer.nameBytes());
      peers.put(operation.peer, peer);
    }
    long context = contexts.address() + free.element() * FabricEndpoint.CONTEXT_BYTES;
    if (!endpoint().post(operation.rma, operation.local.descriptor(), peer, context)) {
      return false;
    }
    posted[free.remove()] = operation;
    return true;
  }

  void poll() {
    try {
      if (endpoint != null) {
        endpoint.poll(completions);
      }
    } catch (FabricException _) {
      // Completions may be lost. What was posted starts again, within its deadline.
      takeAllBack();
    }
  }

  void takeAllBack() {
    if (endpoint != null) {
      registrar.close(endpoint);
      endpoint = null;
      peers.clear();
    }
    for (int index = 0; index < posted.length; index++) {
      Operation operation = remove(index);
      if (operation != null) {
        operation.sender.takenBack(operation);
      }
    }
  }

  private void completed(long context, int error) {
    // An error may come with no context. Its operation then runs into its deadline.
    long offset = context - contexts.address();
    Operation operation =
        offset >= 0 && offset < contexts.byteSize()
            ? remove((int) (offset / FabricEndpoint.CONTEXT_BYTES))
            : null;
    if (operation != null) {
      operation.sender.ended(operation, error == 0 ? null : FabricException.describe(error));
    }
  }

  private @Nullable Operation remove(int index) {
    Operation operation = posted[index];
    if (operation != null) {
      posted[index] = null;
      free.add(index);
    }
    return operation;
  }
}
