package io.parley.internal.job;

import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Transport;

/** A transport whose peers can wake its endpoint. */
public interface WakingTransport extends Transport {
  /** This endpoint's own. */
  Doorbell doorbell();
}
