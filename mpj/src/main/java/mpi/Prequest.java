package mpi;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request that can be started many times, each time with what its array then holds. */
public class Prequest extends Request {
  private @Nullable Supplier<Transfer> starter;

  Prequest(Supplier<Transfer> starter) {
    super(null);
    this.starter = starter;
  }

  /** Starts it. It must be inactive. */
  public void Start() {
    if (starter == null) {
      throw new MPIException("the request has been freed");
    } else if (active != null) {
      throw new MPIException(
          "the request is still active; complete it with Wait or Test before the next Start");
    }
    active = starter.get();
  }

  /** Starts each, in order. */
  public static void Startall(Prequest[] requests) {
    for (Prequest request : requests) {
      request.Start();
    }
  }

  @Override
  public void Free() {
    starter = null;
    super.Free();
  }

  /** Whether it has been freed. */
  @Override
  public boolean Is_null() {
    return starter == null;
  }
}
