package io.parley.internal.collective;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.request.Contexts;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Makes groups out of some ranks of a group, without the others. Calls are numbered for each set of
 * ranks, so those for different sets never meet, in whatever order they come.
 */
public final class Subsets implements Contexts.Owner {
  final Collectives parent;
  private final Map<Long, Long> callsBySet = new HashMap<>();
  private final Set<SubsetFounding<?>> running = new LinkedHashSet<>();

  public Subsets(Collectives parent) {
    this.parent = parent;
    parent.messenger.contexts.open(parent.group.subsetContext(), this);
  }

  /**
   * Not yet started. The members are distinct, and this rank is among them. {@code founder} runs
   * under the lock, before peers' traffic would be refused.
   */
  public <T> SubsetFounding<T> founding(List<Integer> members, Function<Group, T> founder) {
    return new SubsetFounding<>(this, members, founder);
  }

  /** Those that are running go on. */
  public void close() {
    parent.messenger.contexts.close(parent.group.subsetContext());
  }

  @Override
  public boolean keeps(int peer, int tag, int call, long callBytes) {
    return parent.group.revocation() == null;
  }

  /** Fails those that are running. No later one can succeed either. */
  @Override
  public void onClose(Failure why) {
    long context = parent.group.subsetContext();
    parent.messenger.observer.abandoned(context);
    parent.messenger.defer(
        () -> {
          List.copyOf(running).forEach(founding -> founding.fail(why));
          parent.messenger.contexts.dropQueued(context, _ -> true);
        });
  }

  /** Returns the call's id, which is the same at all its members. */
  long enrol(SubsetFounding<?> founding, long set) {
    running.add(founding);
    return Group.mix(set, callsBySet.merge(set, 1L, Long::sum));
  }

  void retire(SubsetFounding<?> founding) {
    running.remove(founding);
  }
}
