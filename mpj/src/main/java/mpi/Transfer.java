package mpi;

import java.util.function.Function;

/**
 * A send or receive that has started.
 *
 * @param finish does what is left once the request has succeeded
 * @param whenCancelled withdraws what was sent beside the request
 */
record Transfer(
    Comm comm,
    io.parley.Request request,
    Function<io.parley.Status, Status> finish,
    Runnable whenCancelled) {
  Transfer(Comm comm, io.parley.Request request, Function<io.parley.Status, Status> finish) {
    this(comm, request, finish, () -> {});
  }

  Status await() {
    return finish.apply(request.await());
  }
}
