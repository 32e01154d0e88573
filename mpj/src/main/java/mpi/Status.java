package mpi;

/** What a receive or probe found. */
public class Status {
  /** The sender's rank. */
  public int source;

  /** The message's tag. */
  public int tag;

  /** The request's place in its array, after a call that completes any or some. */
  public int index = MPI.UNDEFINED;

  private final long bytes;
  private final int posted;
  private final boolean cancelled;

  /** An empty status. */
  public Status() {
    this(false);
  }

  Status(boolean cancelled) {
    this.source = MPI.ANY_SOURCE;
    this.tag = MPI.ANY_TAG;
    this.bytes = 0;
    this.posted = 0;
    this.cancelled = cancelled;
  }

  Status(int source, int tag, long bytes, int posted) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
    this.posted = posted;
    this.cancelled = false;
  }

  /**
   * How many items came, or {@link MPI#UNDEFINED} if the last is partial. Items of no size all
   * come.
   */
  public int Get_count(Datatype datatype) {
    if (datatype.Size() == 0) {
      return posted;
    }
    int elements = Get_elements(datatype);
    return elements != MPI.UNDEFINED && elements % datatype.Size() == 0
        ? elements / datatype.Size()
        : MPI.UNDEFINED;
  }

  /** How many array elements came, or {@link MPI#UNDEFINED} if they are not of this base type. */
  public int Get_elements(Datatype datatype) {
    if (datatype.element == Element.OBJECT) {
      return ObjectMessages.countIn(bytes);
    }
    int width = datatype.element.bytes;
    return width == 0 || bytes % width != 0 || bytes / width > Integer.MAX_VALUE
        ? MPI.UNDEFINED
        : (int) (bytes / width);
  }

  /** Whether {@link Request#Cancel} took effect. */
  public boolean Test_cancelled() {
    return cancelled;
  }
}
