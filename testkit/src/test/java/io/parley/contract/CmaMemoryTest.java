package io.parley.contract;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.internal.linux.Libc;
import io.parley.internal.rdma.CmaMemory;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import java.util.regex.Pattern;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "owner in another process: {0}")
@ValueSource(booleans = {false, true})
class CmaMemoryTest extends RemoteMemoryContract {
  /** CI must not pass by skipping. */
  private static final boolean REQUIRED = "true".equals(System.getenv("CI"));

  private static final Pattern DENIED =
      Pattern.compile("not permitted|Permission denied|not implemented");

  @Parameter boolean acrossProcesses;

  static final class Provider implements MemoryProvider {
    @Override
    public RemoteMemory open() throws RemoteMemoryException {
      return CmaMemory.open();
    }
  }

  @Override
  MemoryProvider provider() {
    assumeTrue(REQUIRED || Libc.isAvailable(), "cross-memory attach needs Linux");
    return new Provider();
  }

  @Override
  boolean supportsPut() {
    return false;
  }

  @Override
  Owner openOwner(MemoryProvider ends) throws Exception {
    return acrossProcesses ? ChildOwner.of(Provider.class) : super.openOwner(ends);
  }

  @Override
  void unreachable(RemoteMemoryException why) {
    assumeTrue(REQUIRED || !DENIED.matcher(why.getMessage()).find(), why::getMessage);
  }
}
