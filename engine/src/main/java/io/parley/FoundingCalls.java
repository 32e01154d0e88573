package io.parley;

import static java.util.Objects.requireNonNull;

import io.parley.internal.collective.Collectives;
import io.parley.internal.collective.Founding;
import io.parley.internal.collective.Kind;
import io.parley.internal.collective.SubsetFounding;
import io.parley.internal.collective.Subsets;
import io.parley.internal.group.Group;
import io.parley.internal.runtime.Endpoint;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks the arguments of calls that make a communicator or window, and builds their operations.
 */
final class FoundingCalls {
  private final Endpoint endpoint;
  private final Collectives collectives;
  private final Subsets subsets;
  private final Group group;
  private final ObjectCodec codec;

  FoundingCalls(
      Endpoint endpoint, Group group, Collectives collectives, Subsets subsets, ObjectCodec codec) {
    this.codec = codec;
    this.group = group;
    this.subsets = subsets;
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

  /** Null if this rank is not listed. */
  @Nullable SubsetFounding<Communicator> subset(int[] ranks) {
    var members = new LinkedHashSet<Integer>();
    for (int rank : requireNonNull(ranks, "ranks")) {
      if (rank < 0 || rank >= group.size()) {
        throw new IllegalArgumentException(
            "subset lists rank %s, but ranks are from 0 to %s".formatted(rank, group.size() - 1));
      } else if (!members.add(rank)) {
        throw new IllegalArgumentException("subset lists rank " + rank + " twice");
      }
    }
    return members.contains(group.rank())
        ? subsets.founding(List.copyOf(members), this::communicatorOf)
        : null;
  }

  Founding<Window> expose(Buffer memory) {
    return Window.founding(endpoint, collectives, memory);
  }

  /** Under the endpoint's lock. */
  Communicator communicatorOf(Group members) {
    return new Communicator(endpoint, members, Closing.Scope.COMMUNICATOR, codec);
  }

  private Founding<Communicator> founding(Kind kind, long color, int key) {
    return new Founding<>(
        collectives, kind, color, key, 0, (members, _) -> communicatorOf(members));
  }
}
