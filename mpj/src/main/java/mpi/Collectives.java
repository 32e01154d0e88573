package mpi;

import static java.util.Objects.requireNonNull;

import io.parley.Buffer;
import io.parley.Communicator;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import mpi.Region.Landing;
import org.jspecify.annotations.Nullable;

/** Runs one communicator's collectives as Parley's own, or else through {@link ByteCollectives}. */
final class Collectives {
  private final Communicator communicator;
  private @Nullable ByteCollectives bytes;

  Collectives(Communicator communicator) {
    this.communicator = communicator;
  }

  void broadcast(Region data, int root) {
    if (data.holdsObjects()) {
      bytes().broadcast(data, root);
    } else if (communicator.rank() == root) {
      communicator.broadcast(data.outgoing(), root);
    } else {
      fill(data, into -> communicator.broadcast(into, root));
    }
  }

  void gather(Region data, Blocks into, int root) {
    if (data.holdsObjects()) {
      bytes().exchange(Map.of(root, data), into.byRank());
      return;
    }
    Buffer outgoing = data.outgoingBeside(into.array());
    fill(
        into,
        buffers -> {
          if (into.equal()) {
            communicator.gather(outgoing, buffers.getFirst(), root);
          } else {
            communicator.gather(outgoing, buffers, root);
          }
        });
  }

  void scatter(Blocks data, Region into, int root) {
    if (into.holdsObjects()) {
      bytes().exchange(data.byRank(), Map.of(root, into));
      return;
    }
    List<Buffer> outgoing = data.outgoingBeside(into.array());
    fill(
        into,
        buffer -> {
          if (data.equal()) {
            communicator.scatter(outgoing.getFirst(), buffer, root);
          } else {
            communicator.scatter(outgoing, buffer, root);
          }
        });
  }

  void allGather(Region data, Blocks into) {
    if (data.holdsObjects()) {
      bytes()
          .exchange(
              new Blocks(Collections.nCopies(communicator.size(), data), null, false).byRank(),
              into.byRank());
      return;
    }
    Buffer outgoing = data.outgoingBeside(into.array());
    fill(
        into,
        buffers -> {
          if (into.equal()) {
            communicator.allGather(outgoing, buffers.getFirst());
          } else {
            communicator.allGather(outgoing, buffers);
          }
        });
  }

  void allToAll(Blocks data, Blocks into) {
    if (data.each().getFirst().holdsObjects()) {
      bytes().exchange(data.byRank(), into.byRank());
      return;
    }
    List<Buffer> outgoing = data.outgoingBeside(into.array());
    fill(
        into,
        buffers -> {
          if (into.equal()) {
            communicator.allToAll(outgoing.getFirst(), buffers.getFirst());
          } else {
            communicator.allToAll(outgoing, buffers);
          }
        });
  }

  void reduce(Region data, Region into, Op op, int root) {
    if (op.function == null) {
      io.parley.Op predefined = op.predefinedFor(data.type());
      fill(
          into,
          buffer ->
              communicator.reduce(data.outgoingBeside(into.array()), buffer, predefined, root));
      return;
    }
    Region sum = bytes().reduce(data, op.function);
    bytes()
        .exchange(
            communicator.rank() == 0 ? Map.of(root, sum) : Map.of(),
            communicator.rank() == root ? Map.of(0, into) : Map.of());
  }

  void allReduce(Region data, Region into, Op op) {
    if (op.function == null) {
      io.parley.Op predefined = op.predefinedFor(data.type());
      fill(
          into,
          buffer -> communicator.allReduce(data.outgoingBeside(into.array()), buffer, predefined));
      return;
    }
    Region sum = bytes().reduce(data, op.function);
    if (communicator.rank() == 0) {
      ByteCollectives.copy(sum, into);
    }
    bytes().broadcast(into, 0);
  }

  void reduceScatter(Blocks data, Region into, Op op) {
    if (op.function == null) {
      io.parley.Op predefined = op.predefinedFor(into.type());
      fill(
          into,
          buffer ->
              communicator.reduceScatter(data.outgoingBeside(into.array()), buffer, predefined));
      return;
    }
    Region sum = bytes().reduce(requireNonNull(data.whole()), op.function);
    int[] counts = data.each().stream().mapToInt(Region::count).toArray();
    Blocks shares =
        communicator.rank() == 0
            ? Blocks.consecutive(counts.length, sum.array(), sum.offset(), counts, sum.type())
            : Blocks.NONE;
    bytes().exchange(shares.byRank(), Map.of(0, into));
  }

  void scan(Region data, Region into, Op op) {
    if (op.function == null) {
      io.parley.Op predefined = op.predefinedFor(data.type());
      fill(
          into, buffer -> communicator.scan(data.outgoingBeside(into.array()), buffer, predefined));
    } else {
      bytes().scan(data, into, op.function);
    }
  }

  void close() {
    if (bytes != null) {
      bytes.hidden().close();
    }
  }

  /** All ranks first need it in the same call, so they can make it then. */
  private ByteCollectives bytes() {
    if (bytes == null) {
      bytes = new ByteCollectives(communicator.duplicate());
    }
    return bytes;
  }

  private static void fill(Region into, Consumer<Buffer> collective) {
    Landing landing = into.landing();
    collective.accept(landing.buffer());
    landing.finish();
  }

  private static void fill(Blocks into, Consumer<List<Buffer>> collective) {
    List<Landing> landings = into.landings();
    collective.accept(landings.stream().map(Landing::buffer).toList());
    landings.forEach(Landing::finish);
  }
}
