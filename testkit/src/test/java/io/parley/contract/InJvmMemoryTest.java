package io.parley.contract;

import io.parley.internal.rdma.InJvmMemory;

class InJvmMemoryTest extends RemoteMemoryContract {
  @Override
  MemoryProvider provider() {
    return InJvmMemory::new;
  }

  @Override
  boolean supportsPut() {
    return true;
  }
}
