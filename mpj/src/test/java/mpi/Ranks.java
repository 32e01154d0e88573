package mpi;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Parley;

/**
 * Runs ranks as threads that share this package's classes, so each gets its own world and none
 * calls {@link MPI#Init}.
 */
final class Ranks {
  interface Body {
    void run(Intracomm world, int rank) throws Exception;
  }

  private Ranks() {}

  static void run(int size, Body body) {
    Parley.run(
        size,
        communicator -> {
          var world = new Intracomm();
          Session session = world.openAsWorld(communicator);
          body.run(world, world.Rank());
          session.all().barrier();
        });
  }

  static void assertRefused(
      org.assertj.core.api.ThrowableAssert.ThrowingCallable call, String message) {
    assertThatThrownBy(call).isInstanceOf(MPIException.class).hasMessageContaining(message);
  }

  static int[] ints(int... values) {
    return values;
  }
}
