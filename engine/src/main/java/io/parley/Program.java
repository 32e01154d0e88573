package io.parley;

/** What each rank of a job runs. */
@FunctionalInterface
public interface Program {
  /**
   * Runs one rank. The communicator is closed when this returns.
   *
   * @param world the communicator of all ranks
   * @throws Exception to fail this rank, and with it the job
   */
  void run(Communicator world) throws Exception;
}
