package io.parley.internal.rdma;

import io.parley.internal.remote.Registration;

/** The local side of a transfer, for back ends that need nothing done to it. */
enum Unregistered implements Registration {
  INSTANCE;

  @Override
  public long key() {
    return 0;
  }

  @Override
  public long address() {
    return 0;
  }

  @Override
  public void release() {}
}
