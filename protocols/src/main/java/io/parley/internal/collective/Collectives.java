package io.parley.internal.collective;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.protocol.Group;
import io.parley.internal.protocol.Messenger;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One group's collectives. Each method returns an operation that has not been started. */
public final class Collectives {
  final Messenger messenger;
  final Group group;
  private final Set<Collective> running = new LinkedHashSet<>();
  final AtomicReference<@Nullable Layout> spareScratch = new AtomicReference<>();
  private int started;

  public Collectives(Messenger messenger, Group group) {
    this.messenger = messenger;
    this.group = group;
    messenger.onDeparture(_ -> running.forEach(this::failIfAnyDied));
  }

  public Collective barrier() {
    var schedule = new Schedule(this);
    DisseminationBarrier.plan(schedule);
    return new Collective(this, "barrier", ElementType.BYTE, schedule);
  }

  public Collective broadcast(Layout data, ElementType type, int root) {
    var schedule = new Schedule(this);
    BinomialBroadcast.plan(schedule, data, root);
    return new Collective(this, "broadcast", type, schedule);
  }

  public Collective gather(Layout data, Layout into, ElementType type, int root) {
    var schedule = new Schedule(this);
    LinearGather.plan(schedule, data, into, root);
    return new Collective(this, "gather", type, schedule);
  }

  public Collective allReduce(Layout data, Layout into, Reducer reducer) {
    var schedule = new Schedule(this);
    RecursiveDoublingAllReduce.plan(schedule, data, into, reducer);
    return new Collective(this, "allReduce", reducer.type(), schedule);
  }

  /** Returns the collective's sequence number. */
  int enrol(Collective collective) {
    running.add(collective);
    failIfAnyDied(collective);
    return started++ & Integer.MAX_VALUE;
  }

  void retire(Collective collective) {
    running.remove(collective);
  }

  /** Even a rank that has no message for the dead one may depend on another that does. */
  private void failIfAnyDied(Collective collective) {
    for (Departure departure : messenger.departuresFrom(group)) {
      if (departure.dead()) {
        collective.fail(group.failureOf(departure));
      }
    }
  }
}
