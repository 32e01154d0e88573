package io.parley.internal.rdma.fabric;

import io.parley.internal.remote.RemoteMemoryException;
import java.time.Duration;

public final class BasicMode {
  private BasicMode() {}

  /**
   * Opens a provider with {@code FI_MR_BASIC}. A software provider then chooses the keys and takes
   * virtual addresses, as hardware does.
   */
  public static LibfabricMemory open(String provider, Duration peerTimeout)
      throws RemoteMemoryException {
    return LibfabricMemory.openFirst(Provider.named(provider), "", Traits.FI_MR_BASIC, peerTimeout);
  }
}
