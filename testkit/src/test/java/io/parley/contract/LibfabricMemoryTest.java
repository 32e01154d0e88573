package io.parley.contract;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.internal.rdma.SharedArena;
import io.parley.internal.rdma.fabric.BasicMode;
import io.parley.internal.rdma.fabric.LibfabricMemory;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The software providers over loopback, between two processes. */
@ParameterizedClass(name = "{0}")
@MethodSource("providers")
class LibfabricMemoryTest extends RemoteMemoryContract {
  /** CI must not pass by skipping. */
  private static final boolean REQUIRED = "true".equals(System.getenv("CI"));

  @Parameter Class<? extends Ends> ends;

  /** The TCP provider is slow to open, so only {@code -Plong} runs it. */
  static List<Class<? extends Ends>> providers() {
    return Boolean.getBoolean("test.long")
        ? List.of(Net.class, Tcp.class, TcpBasic.class, Sockets.class)
        : List.of(Net.class, Sockets.class);
  }

  abstract static class Ends implements MemoryProvider {
    private final String name;
    private final boolean basic;

    Ends(String name, boolean basic) {
      this.name = name;
      this.basic = basic;
    }

    @Override
    public RemoteMemory open() throws RemoteMemoryException {
      return basic
          ? BasicMode.open(name, Duration.ofSeconds(30))
          : LibfabricMemory.open(name, "", Duration.ofSeconds(30));
    }

    @Override
    public Arena newArena(RemoteMemory end) {
      return SharedArena.open();
    }
  }

  static final class Net extends Ends {
    Net() {
      super("net", false);
    }
  }

  static final class Tcp extends Ends {
    Tcp() {
      super("tcp", false);
    }
  }

  /** The nearest to verbs: the same ofi_rxm, with the provider's keys and virtual addresses. */
  static final class TcpBasic extends Ends {
    TcpBasic() {
      super("tcp", true);
    }
  }

  static final class Sockets extends Ends {
    Sockets() {
      super("sockets", false);
    }
  }

  @BeforeParameterizedClassInvocation
  static void requireProvider(Class<? extends Ends> ends) throws Exception {
    try {
      ends.getDeclaredConstructor().newInstance().open().close();
    } catch (RemoteMemoryException missing) {
      assumeTrue(REQUIRED, missing::getMessage);
      throw missing;
    }
  }

  @Override
  MemoryProvider provider() throws Exception {
    return ends.getDeclaredConstructor().newInstance();
  }

  @Override
  boolean supportsPut() {
    return true;
  }

  @Override
  Owner openOwner(MemoryProvider unused) throws Exception {
    return ChildOwner.of(ends);
  }
}
