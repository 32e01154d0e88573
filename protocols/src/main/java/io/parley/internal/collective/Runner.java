package io.parley.internal.collective;

import io.parley.internal.request.PeerOperation;
import java.util.List;

/** Does this rank's part in calls: by a schedule of messages, or through shared slots. */
sealed interface Runner permits ScheduleRunner, SlotRunner {
  /** A wait that lasts from one tick to the next may be for a rank that is in another call. */
  int PATIENCE_TICKS = 2;

  /** It calls {@link Collective#finish} in the end, also if the call has failed. */
  void start(Collective call);

  /** The call has failed, so it should stop waiting. */
  void cancel(Collective call);

  /** What it is waiting for now. */
  List<PeerOperation> awaited();

  /** Counts a tick, and returns how many there have been in the call's present wait. */
  int tick(Collective call);
}
