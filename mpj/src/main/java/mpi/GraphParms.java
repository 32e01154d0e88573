package mpi;

/** A graph. */
public class GraphParms {
  /** For each node, where its neighbours end in {@link #edges}. */
  public int[] index;

  /** The neighbours of each node in turn. */
  public int[] edges;

  public GraphParms(int[] index, int[] edges) {
    this.index = index;
    this.edges = edges;
  }
}
