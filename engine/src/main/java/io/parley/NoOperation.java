package io.parley;

import io.parley.internal.request.Operation;

/** What a call with {@link Communicator#NO_PEER} starts. */
final class NoOperation extends Operation {
  @Override
  public void start() {
    end(null);
  }

  @Override
  public boolean cancel() {
    return false;
  }

  @Override
  public String describe() {
    return "call with no peer";
  }
}
