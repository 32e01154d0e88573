package io.parley;

import static java.util.Objects.requireNonNull;

import io.parley.internal.cluster.Refusal;
import io.parley.internal.collective.Collectives;
import io.parley.internal.collective.SizedMovements;
import io.parley.internal.group.Group;
import io.parley.internal.request.Operation;
import io.parley.internal.request.WholeReceive;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks the arguments of the calls that move objects, and serializes and reads those outside the
 * lock.
 */
final class ObjectCalls {
  private static final byte[] NOTHING = {};

  private final Group group;
  private final ObjectCodec codec;
  private final SizedMovements movements;
  private final Consumer<Operation> runner;

  /** {@code runner} starts an operation, and blocks until it has succeeded. */
  ObjectCalls(Group group, ObjectCodec codec, Collectives collectives, Consumer<Operation> runner) {
    this.group = group;
    this.codec = codec;
    this.movements = new SizedMovements(collectives);
    this.runner = runner;
  }

  Buffer outgoing(Object value, int to, int tag) {
    requireNonNull(value, "value");
    MessageCalls.checkTag(tag);
    if (to == Communicator.NO_PEER) {
      return Buffer.empty();
    }
    MessageCalls.checkRank(group, "destination", to);
    try {
      return Buffer.of(codec.write(value));
    } catch (Refusal refusal) {
      throw Outcomes.exception(
          "sendObject from rank %s to rank %s with tag %s".formatted(group.rank(), to, tag),
          refusal.failure);
    }
  }

  <T> Received<T> incoming(Operation ended, Class<T> type) {
    if (!(ended instanceof WholeReceive receive)) {
      return new Received<>(null, Communicator.NO_PEER, Communicator.ANY_TAG);
    }
    int from = receive.claim().rank();
    int tag = receive.claim().tag();
    try {
      return new Received<>(codec.read(receive.bytes(), type, from, group.rank()), from, tag);
    } catch (Refusal refusal) {
      throw Outcomes.exception("receiveObject with tag " + tag, refusal.failure);
    }
  }

  <T> T broadcast(@Nullable T value, Class<T> type, int root) {
    checkType(type);
    List<Object> values = isRoot(root) ? List.of(requireNonNull(value, "value")) : List.of();
    return exchange(
            "broadcastObject",
            values,
            type,
            root,
            (data, results) ->
                movements.broadcast(data.isEmpty() ? NOTHING : data.getFirst(), root, results))
        .getFirst();
  }

  <T> List<T> gather(T value, Class<T> type, int root) {
    checkType(type);
    boolean atRoot = isRoot(root);
    return exchange(
        "gatherObjects",
        List.of(requireNonNull(value, "value")),
        type,
        0,
        (data, results) -> movements.gather(data.getFirst(), root, atRoot, results));
  }

  <T> List<T> allGather(T value, Class<T> type) {
    checkType(type);
    return exchange(
        "allGatherObjects",
        List.of(requireNonNull(value, "value")),
        type,
        0,
        (data, results) -> movements.allGather(data.getFirst(), results));
  }

  <T> T scatter(List<T> values, Class<T> type, int root) {
    checkType(type);
    requireNonNull(values, "values");
    return exchange(
            "scatterObjects",
            isRoot(root) ? onePerRank(values) : List.of(),
            type,
            root,
            (data, results) -> movements.scatter(data, root, results))
        .getFirst();
  }

  <T> List<T> allToAll(List<T> values, Class<T> type) {
    checkType(type);
    return exchange("allToAllObjects", onePerRank(values), type, 0, movements::allToAll);
  }

  static void checkType(Class<?> type) {
    if (type.isPrimitive()) {
      throw new IllegalArgumentException(
          "no object is a " + type + "; pass the class of its wrapper, such as Integer.class");
    }
  }

  /**
   * A rank that cannot serialize an object takes part all the same, and sends the reason in place
   * of each. So nobody waits for it, and later collectives work.
   */
  private <T> List<T> exchange(
      String call,
      List<?> values,
      Class<T> type,
      int firstSender,
      BiFunction<List<byte[]>, List<byte[]>, Operation> collective) {
    List<byte[]> data;
    Refusal own = null;
    try {
      data = values.stream().map(codec::write).toList();
    } catch (Refusal refusal) {
      own = refusal;
      data = Collections.nCopies(values.size(), ObjectCodec.excuse(refusal.failure.message()));
    }
    var messages = new ArrayList<byte[]>();
    runner.accept(collective.apply(data, messages));
    if (own != null) {
      throw Outcomes.exception(call + " at rank " + group.rank(), own.failure);
    }
    var results = new ArrayList<T>(messages.size());
    try {
      for (byte[] message : messages) {
        results.add(codec.read(message, type, firstSender + results.size(), group.rank()));
      }
    } catch (Refusal refusal) {
      throw Outcomes.exception(call, refusal.failure);
    }
    return Collections.unmodifiableList(results);
  }

  private boolean isRoot(int root) {
    return MessageCalls.checkRank(group, "root", root) == group.rank();
  }

  private List<?> onePerRank(List<?> values) {
    if (values.size() != group.size()) {
      throw new IllegalArgumentException(
          "the list has %s objects, but needs one for each of %s ranks"
              .formatted(values.size(), group.size()));
    }
    values.forEach(value -> requireNonNull(value, "an element of values"));
    return values;
  }
}
