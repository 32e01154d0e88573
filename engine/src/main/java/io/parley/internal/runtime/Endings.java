package io.parley.internal.runtime;

import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The indices of some operations, in the order in which they end. Each costs constant time, however
 * many are pending. Guarded by the endpoint's lock.
 */
public final class Endings {
  /** Ends when one more has ended or met an obstacle. */
  private final class Next extends Operation {
    @Override
    public void start() {
      waiting = this;
      if (!ended.isEmpty() || obstructed() != null) {
        wake();
      }
    }

    @Override
    public boolean cancel() {
      waiting = null;
      return false;
    }

    @Override
    public List<PeerOperation> awaited() {
      return operations.stream().flatMap(operation -> operation.awaited().stream()).toList();
    }

    @Override
    public String describe() {
      return "the next of " + operations.size() + " requests";
    }

    void wake() {
      waiting = null;
      end(null);
    }
  }

  private final List<Operation> operations;
  private final ArrayDeque<Integer> ended = new ArrayDeque<>();

  /** Those that have met an obstacle, which may have been lifted since. */
  private final ArrayDeque<Operation> hindered = new ArrayDeque<>();

  private @Nullable Next waiting;

  public Endings(List<Operation> operations) {
    this.operations = operations;
    for (int i = 0; i < operations.size(); i++) {
      int index = i;
      Operation operation = operations.get(index);
      if (!operation.hasEnded()) {
        operation.listen(_ -> note(index));
      }
      if (operation.isSettled()) {
        note(index);
      }
    }
  }

  /** Takes the index of the next that has ended, if there is one. */
  public OptionalInt poll() {
    return ended.isEmpty() ? OptionalInt.empty() : OptionalInt.of(ended.remove());
  }

  /** A wait, not yet started, after which {@link #poll} or {@link #obstacle} has news. */
  public Operation next() {
    return new Next();
  }

  /** A pending one that may never end, unless another has ended. */
  public Optional<Operation> obstacle() {
    return Optional.ofNullable(ended.isEmpty() ? obstructed() : null);
  }

  private @Nullable Operation obstructed() {
    while (!hindered.isEmpty()
        && (hindered.element().hasEnded() || !hindered.element().isSettled())) {
      hindered.remove();
    }
    return hindered.peek();
  }

  private void note(int index) {
    Operation operation = operations.get(index);
    if (operation.hasEnded()) {
      ended.add(index);
    } else {
      hindered.add(operation);
    }
    if (waiting != null) {
      waiting.wake();
    }
  }
}
