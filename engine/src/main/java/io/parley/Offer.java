package io.parley;

import io.parley.internal.cluster.OpenOffers;
import java.time.Duration;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorSystem;
import org.jspecify.annotations.Nullable;

/** Bytes that any node may fetch, any number of times. Do not change them until this is closed. */
public final class Offer implements AutoCloseable {
  private final OpenOffers offers;
  private final BulkRef ref;
  private volatile @Nullable Cancellable expiry;

  Offer(OpenOffers offers, Buffer data) {
    this.offers = offers;
    this.ref = new BulkRef(offers.open(data.layout));
  }

  /** The reference to all its bytes, to be sent to whoever may fetch them. */
  public BulkRef ref() {
    return ref;
  }

  /**
   * Fails later fetches, and those still being read. Never blocks. The bytes may be changed or
   * freed at once: no fetch can succeed with newer ones.
   */
  @Override
  public void close() {
    offers.close(ref.capability);
    Cancellable timer = expiry;
    boolean _ = timer != null && timer.cancel();
  }

  void closeAfter(Duration limit, ActorSystem<?> system) {
    expiry = system.scheduler().scheduleOnce(limit, this::close, system.executionContext());
  }
}
