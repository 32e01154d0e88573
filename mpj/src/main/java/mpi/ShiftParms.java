package mpi;

/** The neighbours in a shift. Beyond an edge, one is {@link MPI#PROC_NULL}. */
public class ShiftParms {
  /** The rank to receive from. */
  public int rank_source;

  /** The rank to send to. */
  public int rank_dest;

  public ShiftParms(int rank_source, int rank_dest) {
    this.rank_source = rank_source;
    this.rank_dest = rank_dest;
  }
}
