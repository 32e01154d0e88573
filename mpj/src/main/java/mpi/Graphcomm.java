package mpi;

import java.util.Arrays;

/** A communicator whose ranks are the nodes of a graph. */
public class Graphcomm extends Intracomm {
  private final int[] index;
  private final int[] edges;

  Graphcomm(int[] index, int[] edges) {
    int end = 0;
    for (int next : index) {
      if (next < end) {
        throw new MPIException(
            "index holds running totals of edges, unlike " + Arrays.toString(index));
      }
      end = next;
    }
    MPIException.checkLength("edges", edges.length, end);
    this.index = index.clone();
    this.edges =
        Arrays.stream(edges, 0, end)
            .map(node -> MPIException.checkIndex("end of an edge", node, index.length))
            .toArray();
  }

  @Override
  public Object clone() {
    return duplicate(new Graphcomm(index, edges));
  }

  @Override
  public int Topo_test() {
    return MPI.GRAPH;
  }

  /** The graph. */
  public GraphParms Get() {
    return new GraphParms(index.clone(), edges.clone());
  }

  /** The ranks to which a rank has edges. */
  public int[] Neighbours(int rank) {
    MPIException.checkIndex("rank", rank, index.length);
    return Arrays.copyOfRange(edges, rank == 0 ? 0 : index[rank - 1], index[rank]);
  }

  /** The rank that the caller would have in such a graph, or {@link MPI#UNDEFINED}. */
  public int Map(int[] index, int[] edges) {
    return first(index.length).Rank();
  }
}
