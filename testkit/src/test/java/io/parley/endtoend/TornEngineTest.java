package io.parley.endtoend;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.Request;
import io.parley.internal.group.Group;
import io.parley.internal.host.InJvmHub;
import io.parley.internal.host.WakingTransport;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.runtime.Rank;
import io.parley.internal.settings.Settings;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An error amid protocol work fails the rank with that cause, however little memory is left. */
@Timeout(20)
class TornEngineTest {
  private final Set<String> failingOnce = ConcurrentHashMap.newKeySet();
  private final CountDownLatch struck = new CountDownLatch(2);

  @Test
  void requestsFailEvenIfFailingThemRunsOutOfMemoryToo() throws InterruptedException {
    Group alone = Group.world(0, 1);
    Endpoint endpoint =
        Endpoints.open(Settings.load(Map.of()), alone, 1, List.of(), this::transport);
    try (Communicator world = new Rank(endpoint, alone).asCurrent(Parley::init)) {
      Request pending = world.ireceive(Buffer.empty(), 0, 0);
      failingOnce.add("abort");
      failingOnce.add("service");
      struck.await();
      assertThatThrownBy(pending::await)
          .isInstanceOf(ParleyException.class)
          .cause()
          .isInstanceOf(OutOfMemoryError.class)
          .hasMessage("in service");
    }
  }

  private WakingTransport transport() {
    WakingTransport real = new InJvmHub(1).transportOf(0);
    return (WakingTransport)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {WakingTransport.class},
            (_, method, arguments) -> {
              if (failingOnce.remove(method.getName())) {
                struck.countDown();
                throw new OutOfMemoryError("in " + method.getName());
              }
              return method.invoke(real, arguments);
            });
  }
}
