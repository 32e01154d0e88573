package io.parley.contract;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.internal.linux.Libc;
import io.parley.internal.rdma.MappedMemory;
import io.parley.internal.rdma.SharedArena;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import java.lang.foreign.Arena;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "owner in another process: {0}")
@ValueSource(booleans = {false, true})
class MappedMemoryTest extends RemoteMemoryContract {
  @Parameter boolean acrossProcesses;

  static final class Provider implements MemoryProvider {
    @Override
    public RemoteMemory open() throws RemoteMemoryException {
      return MappedMemory.open();
    }

    @Override
    public Arena newArena(RemoteMemory end) {
      return SharedArena.open();
    }
  }

  @Override
  MemoryProvider provider() {
    assumeTrue("true".equals(System.getenv("CI")) || Libc.isAvailable(), "mapping needs Linux");
    return new Provider();
  }

  @Override
  boolean supportsPut() {
    return true;
  }

  @Override
  Owner openOwner(MemoryProvider ends) throws Exception {
    return acrossProcesses ? ChildOwner.of(Provider.class) : super.openOwner(ends);
  }
}
