package io.parley.internal.runtime;

import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import java.util.List;

/** Ends when the first of several operations is settled. Cancel it to stop listening. */
public final class AnyOf extends Operation implements Operation.Listener {
  private final List<Operation> operations;

  public AnyOf(List<Operation> operations) {
    this.operations = operations;
  }

  @Override
  public List<PeerOperation> awaited() {
    return operations.stream().flatMap(operation -> operation.awaited().stream()).toList();
  }

  @Override
  public void start() {
    operations.forEach(operation -> operation.listen(this));
    operations.stream().filter(Operation::isSettled).forEach(this::settled);
  }

  @Override
  public boolean cancel() {
    operations.forEach(operation -> operation.unlisten(this));
    return false;
  }

  @Override
  public String describe() {
    return "any of " + operations.size() + " requests";
  }

  @Override
  public void settled(Operation operation) {
    if (!hasEnded()) {
      end(null);
    }
  }
}
