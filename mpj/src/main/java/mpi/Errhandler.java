package mpi;

/** What a communicator's failures do: {@link MPI#ERRORS_RETURN} or {@link MPI#ERRORS_ARE_FATAL}. */
public final class Errhandler {
  static final Errhandler RETURN = new Errhandler();
  static final Errhandler FATAL = new Errhandler();

  private Errhandler() {}
}
