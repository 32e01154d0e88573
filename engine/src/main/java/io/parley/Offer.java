package io.parley;

import io.parley.internal.bulk.OpenOffers;
import io.parley.internal.cluster.Capability;

/** Bytes that any node may fetch, any number of times. Do not change them until this is closed. */
public final class Offer implements AutoCloseable {
  private final OpenOffers offers;
  private final BulkRef ref;

  Offer(OpenOffers offers, Capability whole) {
    this.offers = offers;
    this.ref = new BulkRef(whole);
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
  }
}
