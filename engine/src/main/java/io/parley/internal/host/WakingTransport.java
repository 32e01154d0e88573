package io.parley.internal.host;

import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Transport;
import io.parley.internal.net.Network;
import org.jspecify.annotations.Nullable;

/** A transport whose peers can wake its endpoint. */
public interface WakingTransport extends Transport {
  /** This endpoint's own. */
  Doorbell doorbell();

  /** Its links to other hosts, if it can have any. */
  default @Nullable Network network() {
    return null;
  }
}
