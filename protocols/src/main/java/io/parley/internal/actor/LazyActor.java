package io.parley.internal.actor;

import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.jspecify.annotations.Nullable;

/** An actor that can be told things, in order, before the root has got round to spawning it. */
public final class LazyActor<T> {
  private final List<T> early = new ArrayList<>(2);
  private @Nullable ActorRef<T> actor;

  LazyActor(ActorRef<RootActor.Command> root, Behavior<T> behavior) {
    root.tell(
        new RootActor.Spawn(
            context -> {
              actor = context.spawnAnonymous(behavior, DispatcherSelector.sameAsParent());
              early.forEach(actor::tell);
              early.clear();
            }));
  }

  public void tell(T message) {
    if (actor == null) {
      early.add(message);
    } else {
      actor.tell(message);
    }
  }
}
