package mpi;

import static java.util.Objects.requireNonNull;

import io.parley.Buffer;
import io.parley.Communicator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;

/**
 * The collectives that Parley's own cannot run: those of objects, and reductions by a function that
 * must see whole arrays. They are messages on a communicator that the program never sees.
 */
record ByteCollectives(Communicator hidden) {
  private static final int MOVE = 0;
  private static final int REDUCE = 1;
  private static final int SCAN = 2;

  /**
   * Sends to and receives from ranks, by rank. Every other collective that moves objects is one of
   * these.
   */
  void exchange(Map<Integer, Region> outgoing, Map<Integer, Region> incoming) {
    // All is encoded before anything is sent or stored, and the same region only once.
    var encoded = new HashMap<Region, Buffer>();
    outgoing
        .values()
        .forEach(region -> encoded.computeIfAbsent(region, data -> Buffer.of(encode(data))));
    var sends = new ArrayList<io.parley.Request>();
    outgoing.forEach(
        (rank, region) -> sends.add(hidden.isend(requireNonNull(encoded.get(region)), rank, MOVE)));
    incoming.forEach((rank, region) -> receive(region, rank, MOVE));
    io.parley.Request.awaitAll(sends);
  }

  void broadcast(Region data, int root) {
    boolean isRoot = hidden.rank() == root;
    byte[] bytes = hidden.broadcastBytes(isRoot ? encode(data) : new byte[0], root);
    if (!isRoot) {
      decode(bytes, data);
    }
  }

  /**
   * By a binomial tree, which keeps the ranks in order. Only at rank 0 does it return the whole
   * result.
   */
  Region reduce(Region data, User_function function) {
    int rank = hidden.rank();
    Region sum = data.blank();
    copy(data, sum);
    for (int distance = 1; distance < hidden.size(); distance *= 2) {
      if ((rank & distance) != 0) {
        hidden.send(Buffer.of(encode(sum)), rank - distance, REDUCE);
        break;
      } else if (rank + distance < hidden.size()) {
        Region higher = data.blank();
        receive(higher, rank + distance, REDUCE);
        combine(function, sum, higher);
        sum = higher;
      }
    }
    return sum;
  }

  /** By recursive doubling. */
  void scan(Region data, Region into, User_function function) {
    int rank = hidden.rank();
    Region sum = data.blank();
    copy(data, sum);
    for (int distance = 1; distance < hidden.size(); distance *= 2) {
      io.parley.Request send =
          rank + distance < hidden.size()
              ? hidden.isend(Buffer.of(encode(sum)), rank + distance, SCAN)
              : null;
      if (rank >= distance) {
        Region lower = data.blank();
        receive(lower, rank - distance, SCAN);
        combine(function, lower, sum);
      }
      if (send != null) {
        send.await();
      }
    }
    copy(sum, into);
  }

  /** Objects are copied too, since a function changes them. */
  static void copy(Region from, Region into) {
    decode(encode(from), into);
  }

  private void receive(Region into, int from, int tag) {
    decode(ObjectMessages.receiveBytes(hidden, from, tag), into);
  }

  private static void combine(User_function function, Region left, Region right) {
    if (left.elements() > 0) {
      function.Call(
          left.array(), left.offset(), right.array(), right.offset(), left.count(), left.type());
    }
  }

  private static byte[] encode(Region data) {
    if (data.holdsObjects()) {
      return Serial.write(data);
    }
    var bytes = new byte[Packing.size(data.count(), data.type())];
    Packing.pack(data, bytes, 0);
    return bytes;
  }

  private static void decode(byte[] bytes, Region into) {
    if (into.holdsObjects()) {
      Serial.read(bytes, into);
      return;
    }
    int expected = Packing.size(into.count(), into.type());
    if (bytes.length != expected) {
      throw new MPIException(
          "%s bytes came where this rank has %s; all ranks must give the same count and type"
              .formatted(bytes.length, expected));
    }
    Packing.unpack(bytes, 0, into);
  }
}
