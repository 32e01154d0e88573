package io.parley.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.group.Group;
import io.parley.internal.host.Contact;
import io.parley.internal.host.NodeTransport;
import io.parley.internal.net.Network;
import io.parley.internal.runtime.ActorHost;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.apache.pekko.actor.Address;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataPlaneTest {
  private static final int NODES = 4 * NodeTransport.REMEMBERED;

  @TempDir Path directory;

  @Test
  void aNodeThatMeetsManyOthersRemembersOnlyTheLastThatWent() throws Exception {
    Settings settings = Settings.load(Map.of());
    var dataPlane =
        new DataPlane(
            node(0),
            ActorHost.standalone(),
            settings,
            Network.Options.of(settings, settings.termBytes, "127.0.0.1", "127.0.0.1", "", null),
            Endpoints.NO_RANK,
            Services.NONE);
    try {
      int staying = meet(dataPlane, 1);
      for (int i = 2; i < NODES; i++) {
        int peer = meet(dataPlane, i);
        dataPlane.endpoint.run(() -> dataPlane.endpoint.messenger().peers.arrived(peer));
        dataPlane.departed(new Verdicts.Verdict(node(i), true, "was removed from the cluster"));
      }
      int lastForgotten = NODES - 1 - NodeTransport.REMEMBERED;
      while (dataPlane.knows(node(lastForgotten))
          || dataPlane.channelStates().size() > NodeTransport.REMEMBERED) {
        Thread.sleep(10);
      }

      assertThat(dataPlane.knows(node(2))).isFalse();
      assertThat(dataPlane.knows(node(NODES - 1))).isTrue();
      assertThat(meet(dataPlane, 1)).isEqualTo(staying);
      assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
          .filteredOn(mapping -> mapping.contains(directory.toString()))
          .hasSize(NodeTransport.REMEMBERED + 1);

      // A late roster may still name one, which must not come back to life.
      Group late = Group.named(1, new int[] {NodeTransport.SELF, meet(dataPlane, 2)}, 0);
      while (dataPlane
          .endpoint
          .locked(() -> dataPlane.endpoint.messenger().peers.departuresFrom(late))
          .isEmpty()) {
        Thread.sleep(10);
      }
    } finally {
      dataPlane.endpoint.teardown().abort("the test is over");
    }
  }

  /** A node on this host, whose board is all that there is of it. */
  private int meet(DataPlane dataPlane, int number) throws IOException {
    Contact own = dataPlane.contact();
    Path home = Files.createDirectories(directory.resolve("node-" + number));
    Files.write(home.resolve("board"), new byte[0], StandardOpenOption.CREATE);
    return dataPlane.introduce(
        node(number), new Contact(number, own.host(), home.toString(), true, own.listenAddress()));
  }

  private static NodeId node(int number) {
    return new NodeId(new Address("pekko", "test", "127.0.0.1", 1000 + number), number);
  }
}
