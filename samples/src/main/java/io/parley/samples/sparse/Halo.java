package io.parley.samples.sparse;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.PersistentRequest;
import io.parley.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Brings a rank those entries of a spread vector that it needs from others, and no more. */
final class Halo {
  private static final int TAG = 1;

  /** The entries that were asked for, in that order, once an exchange has ended. */
  final double[] arrived;

  /** The own entries that others need, grouped by rank. */
  private final int[] asked;

  private final double[] outgoing;
  private final List<PersistentRequest> transfers = new ArrayList<>();

  /** A collective. {@code needed} are other ranks' indices, ascending. */
  Halo(Communicator world, Partition rows, int[] needed) {
    var neededFrom = new int[world.size()];
    for (int i = 0, owner = 0; i < needed.length; i++) {
      while (!rows.owns(owner, needed[i])) {
        owner++;
      }
      neededFrom[owner]++;
    }
    var askedBy = new int[world.size()];
    world.allToAll(Buffer.of(neededFrom), Buffer.of(askedBy));
    var sources = Partition.ofCounts(neededFrom);
    var targets = Partition.ofCounts(askedBy);

    asked = new int[targets.total()];
    world.allToAll(sources.cut(Buffer.of(needed)), targets.cut(Buffer.of(asked)));
    Arrays.setAll(asked, i -> asked[i] - rows.first(world.rank()));

    arrived = new double[needed.length];
    outgoing = new double[asked.length];
    List<Buffer> into = sources.cut(Buffer.of(arrived));
    List<Buffer> data = targets.cut(Buffer.of(outgoing));
    for (int rank = 0; rank < world.size(); rank++) {
      if (neededFrom[rank] > 0) {
        transfers.addFirst(world.persistentReceive(into.get(rank), rank, TAG));
      }
      if (askedBy[rank] > 0) {
        transfers.addLast(world.persistentSend(data.get(rank), rank, TAG));
      }
    }
  }

  List<Request> startExchange(double[] own) {
    for (int i = 0; i < asked.length; i++) {
      outgoing[i] = own[asked[i]];
    }
    return transfers.stream().map(PersistentRequest::start).toList();
  }
}
