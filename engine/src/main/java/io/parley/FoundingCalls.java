package io.parley;

import io.parley.internal.collective.Collectives;
import io.parley.internal.collective.Founding;
import io.parley.internal.collective.Kind;
import io.parley.internal.group.Group;
import io.parley.internal.runtime.Endpoint;

/**
 * Checks the arguments of calls that make a communicator or window, and builds their operations.
 */
final class FoundingCalls {
  private final Endpoint endpoint;
  private final Collectives collectives;

  FoundingCalls(Endpoint endpoint, Collectives collectives) {
    this.endpoint = endpoint;
    this.collectives = collectives;
  }

  Founding<Communicator> split(int color, int key) {
    if (color < 0 && color != Communicator.NO_COLOR) {
      throw new IllegalArgumentException(
          "the color is " + color + ", but must be 0 or more, or NO_COLOR");
    }
    return founding(Kind.SPLIT, color == Communicator.NO_COLOR ? Founding.NO_COLOR : color, key);
  }

  Founding<Communicator> splitByHost() {
    return founding(Kind.SPLIT_BY_HOST, collectives.ownHost() & Long.MAX_VALUE, 0);
  }

  Founding<Communicator> duplicate() {
    return founding(Kind.DUPLICATE, 0, 0);
  }

  Founding<Window> expose(Buffer memory) {
    return Window.founding(endpoint, collectives, memory);
  }

  /** Under the endpoint's lock. */
  Communicator communicatorOf(Group members) {
    return new Communicator(endpoint, members, Closing.Scope.COMMUNICATOR);
  }

  private Founding<Communicator> founding(Kind kind, long color, int key) {
    return new Founding<>(
        collectives, kind, color, key, 0, (members, _) -> communicatorOf(members));
  }
}
