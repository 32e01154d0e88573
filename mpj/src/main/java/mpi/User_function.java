package mpi;

/** The function of a program's own {@link Op}. It runs on the thread that called the reduction. */
public abstract class User_function {
  /**
   * Sets each of {@code count} items of {@code inoutvec} to that of {@code invec}, combined with
   * its own.
   */
  public abstract void Call(
      Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype);
}
