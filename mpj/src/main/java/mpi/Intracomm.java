package mpi;

import io.parley.Communicator;
import io.parley.internal.runtime.Rank;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A communicator of one group, with collectives. Each blocks until this rank's part is done. A
 * displacement counts extents, and arguments that only the root needs are not read elsewhere.
 */
public class Intracomm extends Comm {
  private @Nullable Collectives collectives;

  Intracomm() {}

  @Override
  public Object clone() {
    return duplicate(new Intracomm());
  }

  @Override
  public void Free() {
    super.Free();
    if (collectives != null) {
      collectives.close();
    }
  }

  /**
   * Gives the ranks of each colour a communicator, ordered by key; null for {@link MPI#UNDEFINED}.
   */
  public @Nullable Intracomm Split(int colour, int key) {
    return split(new Intracomm(), colour, key);
  }

  /** Gives the group's members a communicator. Any other rank gets null at once. */
  public @Nullable Intracomm Create(Group group) {
    return create(new Intracomm(), group);
  }

  /** Lays the first ranks on a grid, in row-major order and never reordered. The rest get null. */
  public @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) {
    return create(new Cartcomm(dims, periods), first(Cartcomm.sizeOf(dims)));
  }

  /** Makes the first ranks the nodes of a graph, never reordered. The rest get null. */
  public @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    return create(new Graphcomm(index, edges), first(index.length));
  }

  /** Blocks until every rank has called it. */
  public void Barrier() {
    run(() -> communicator().barrier());
  }

  /** Gives every rank the root's items. */
  public void Bcast(@Nullable Object buf, int offset, int count, Datatype datatype, int root) {
    run(() -> collectives().broadcast(Region.of(buf, offset, count, datatype), root));
  }

  /** Puts each rank's items, in rank order, in the root's array. */
  public void Gather(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    run(
        () ->
            collectives()
                .gather(
                    Region.of(sendbuf, sendoffset, sendcount, sendtype),
                    isRoot(root)
                        ? Blocks.equal(Size(), recvbuf, recvoffset, recvcount, recvtype)
                        : Blocks.NONE_EQUAL,
                    root));
  }

  /** A {@link #Gather} with a count and a place for each rank. */
  public void Gatherv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype,
      int root) {
    run(
        () ->
            collectives()
                .gather(
                    Region.of(sendbuf, sendoffset, sendcount, sendtype),
                    isRoot(root)
                        ? Blocks.placed(Size(), recvbuf, recvoffset, recvcounts, rdispls, recvtype)
                        : Blocks.NONE,
                    root));
  }

  /** Gives each rank its block of the root's array. */
  public void Scatter(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    run(
        () ->
            collectives()
                .scatter(
                    isRoot(root)
                        ? Blocks.equal(Size(), sendbuf, sendoffset, sendcount, sendtype)
                        : Blocks.NONE_EQUAL,
                    Region.of(recvbuf, recvoffset, recvcount, recvtype),
                    root));
  }

  /** A {@link #Scatter} with a count and a place for each rank. */
  public void Scatterv(
      @Nullable Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    run(
        () ->
            collectives()
                .scatter(
                    isRoot(root)
                        ? Blocks.placed(Size(), sendbuf, sendoffset, sendcounts, sdispls, sendtype)
                        : Blocks.NONE,
                    Region.of(recvbuf, recvoffset, recvcount, recvtype),
                    root));
  }

  /** Gives every rank each rank's items, in rank order. */
  public void Allgather(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype) {
    run(
        () ->
            collectives()
                .allGather(
                    Region.of(sendbuf, sendoffset, sendcount, sendtype),
                    Blocks.equal(Size(), recvbuf, recvoffset, recvcount, recvtype)));
  }

  /** An {@link #Allgather} with a count and a place for each rank. */
  public void Allgatherv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    run(
        () ->
            collectives()
                .allGather(
                    Region.of(sendbuf, sendoffset, sendcount, sendtype),
                    Blocks.placed(Size(), recvbuf, recvoffset, recvcounts, rdispls, recvtype)));
  }

  /** Block j of rank r becomes block r of rank j. */
  public void Alltoall(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype) {
    run(
        () ->
            collectives()
                .allToAll(
                    Blocks.equal(Size(), sendbuf, sendoffset, sendcount, sendtype),
                    Blocks.equal(Size(), recvbuf, recvoffset, recvcount, recvtype)));
  }

  /** An {@link #Alltoall} with a count and a place for each rank, on both sides. */
  public void Alltoallv(
      @Nullable Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    run(
        () ->
            collectives()
                .allToAll(
                    Blocks.placed(Size(), sendbuf, sendoffset, sendcounts, sdispls, sendtype),
                    Blocks.placed(Size(), recvbuf, recvoffset, recvcounts, rdispls, recvtype)));
  }

  /** Combines all ranks' items one by one, into the root's array. */
  public void Reduce(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op,
      int root) {
    run(
        () ->
            collectives()
                .reduce(
                    Region.of(sendbuf, sendoffset, count, datatype),
                    Region.of(recvbuf, recvoffset, isRoot(root) ? count : 0, datatype),
                    op,
                    root));
  }

  /** A {@link #Reduce} that gives every rank the result. */
  public void Allreduce(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op) {
    run(
        () ->
            collectives()
                .allReduce(
                    Region.of(sendbuf, sendoffset, count, datatype),
                    Region.of(recvbuf, recvoffset, count, datatype),
                    op));
  }

  /** A {@link #Reduce} that gives each rank the next so many items of the result. */
  public void Reduce_scatter(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      Datatype datatype,
      Op op) {
    run(
        () ->
            collectives()
                .reduceScatter(
                    Blocks.consecutive(Size(), sendbuf, sendoffset, recvcounts, datatype),
                    Region.of(recvbuf, recvoffset, recvcounts[Rank()], datatype),
                    op));
  }

  /** Gives rank r the items of ranks 0 to r, combined. */
  public void Scan(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op) {
    run(
        () ->
            collectives()
                .scan(
                    Region.of(sendbuf, sendoffset, count, datatype),
                    Region.of(recvbuf, recvoffset, count, datatype),
                    op));
  }

  /** A collective. */
  final Session openAsWorld(Communicator world) {
    Session session = Session.of(world);
    open(session, world, session.group(IntStream.range(0, world.size()).toArray()), 0);
    return session;
  }

  final <C extends Comm> C duplicate(C child) {
    return call(() -> adopt(child, communicator().duplicate(), Group(), 0));
  }

  final <C extends Comm> @Nullable C split(C child, int colour, int key) {
    try {
      Communicator part =
          communicator().split(colour == MPI.UNDEFINED ? Communicator.NO_COLOR : colour, key);
      return part == null ? null : adopt(child, part);
    } catch (RuntimeException failure) {
      throw report(failure);
    }
  }

  /** The ranks that a topology of this size takes. */
  final Group first(int count) {
    if (count > Size()) {
      throw new MPIException(
          "the topology has " + count + " nodes, but the communicator only " + Size() + " ranks");
    }
    return Group().Incl(IntStream.range(0, count).toArray());
  }

  private <C extends Comm> @Nullable C create(C child, Group group) {
    try {
      if (Group.Difference(group, Group()).Size() > 0) {
        throw new MPIException("the group has ranks that are not in this communicator");
      }
      Communicator part =
          group.Size() == 0
              ? null
              : communicator()
                  .subset(
                      Group.Translate_ranks(
                          group, IntStream.range(0, group.Size()).toArray(), Group()));
      return part == null ? null : adopt(child, part, group, 0);
    } catch (RuntimeException failure) {
      throw report(failure);
    }
  }

  private boolean isRoot(int root) {
    return MPIException.checkIndex("root", root, Size()) == Rank();
  }

  private Collectives collectives() {
    Communicator communicator = communicator();
    if (collectives == null) {
      collectives = new Collectives(communicator);
    }
    return collectives;
  }
}
