package io.parley.internal.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import io.aeron.Aeron;
import io.aeron.AeronCounters;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IpcNodeTest {
  private static final int NEIGHBOUR = 7;

  @TempDir Path directory;

  @Test
  void theClientOfANeighbourThatWasKilledIsReleased() throws InterruptedException {
    Path driver = directory.resolve("driver");
    // Its conductor is never run, as if its process were gone.
    try (var node = new IpcNode(driver, 1 << 16);
        Aeron killed = Aeron.connect(Conductors.clientContext(driver, _ -> {}))) {
      killed.asyncAddExclusivePublication(
          "aeron:ipc?term-length=64k|session-id=" + NEIGHBOUR, IpcNode.STREAM);
      var arrivals = new ArrayList<Integer>();
      while (arrivals.isEmpty()) {
        node.service(arrivals::add);
        Thread.sleep(1);
      }
      assertThat(clientsOfDriver(killed)).isEqualTo(2);

      node.release(NEIGHBOUR);
      while (clientsOfDriver(killed) == 2) {
        node.service(arrivals::add);
        Thread.sleep(1);
      }
      assertThat(clientsOfDriver(killed)).isOne();
      assertThat(arrivals).containsExactly(NEIGHBOUR);
    }
  }

  private static int clientsOfDriver(Aeron observer) {
    var clients = new AtomicInteger();
    observer
        .countersReader()
        .forEach(
            (_, type, _, _) ->
                clients.addAndGet(type == AeronCounters.DRIVER_HEARTBEAT_TYPE_ID ? 1 : 0));
    return clients.get();
  }
}
