package io.parley.internal.rdma.fabric;

/**
 * What an open provider demands and allows.
 *
 * @param provider its full name, as in "verbs;ofi_rxm"
 * @param loopback whether it is a software provider, whose peers are all on this host
 * @param cachesKeys whether a device may go on honouring a key whose region has been closed
 * @param mrMode the {@code FI_MR_} bits that it demands
 */
record Traits(
    String provider,
    boolean loopback,
    boolean cachesKeys,
    int mrMode,
    long keyBytes,
    long maxMessageBytes,
    long queueDepth) {
  static final int FI_MR_BASIC = 1;
  static final int FI_MR_LOCAL = 1 << 2;
  static final int FI_MR_VIRT_ADDR = 1 << 4;
  static final int FI_MR_ALLOCATED = 1 << 5;
  static final int FI_MR_PROV_KEY = 1 << 6;
  static final int FI_MR_ENDPOINT = 1 << 9;

  /** The bits that Parley honours. A provider that needs another is not offered to it. */
  static final int HONOURED =
      FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;

  Traits {
    if ((mrMode & FI_MR_BASIC) != 0) {
      mrMode |= FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
    }
  }

  boolean demands(int mrModeBit) {
    return (mrMode & mrModeBit) != 0;
  }
}
