package io.parley.bugs;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Window;

/** Two ranks each lock both parts of a window. Bug: each takes its own lock first. */
final class LockOrder extends Protocol {

  LockOrder(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    try (Window window = world.expose(Buffer.of(new long[1]))) {
      int first = buggy ? world.rank() : 0;
      window.lock(first);
      window.lock(1 - first);
      window.unlock(1 - first);
      window.unlock(first);
    }
  }
}
