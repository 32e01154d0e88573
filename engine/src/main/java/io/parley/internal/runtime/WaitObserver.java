package io.parley.internal.runtime;

import io.parley.internal.request.Operation;

/** Is told of an endpoint's long waits, and may end one that nothing else can. */
public interface WaitObserver {
  /** The rank's waits can never end. */
  final class Deadlock extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Deadlock(String report) {
      super(report, null, false, false);
    }
  }

  /** How often a parked thread should call {@link #look}. */
  long periodNs();

  /**
   * The calling thread is still waiting. {@link #stopWaiting} must follow the last call.
   *
   * @throws Deadlock if it always will be
   */
  void look(Operation operation, boolean timed, long sinceNs);

  void stopWaiting();
}
