package io.parley;

/** What each rank of a job runs. */
@FunctionalInterface
public interface Program {
  /** The communicator is closed when this returns. */
  void run(Communicator world) throws Exception;
}
