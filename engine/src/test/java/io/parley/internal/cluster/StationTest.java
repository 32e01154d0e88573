package io.parley.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.group.Group;
import io.parley.internal.host.Contact;
import io.parley.internal.host.OpenTransport;
import io.parley.internal.runtime.ActorHost;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.pekko.actor.Address;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StationTest {
  private static final int NODES = 4 * OpenTransport.REMEMBERED;

  @TempDir Path directory;

  @Test
  void aNodeThatMeetsManyOthersRemembersOnlyTheLastThatWent() throws Exception {
    Settings settings = Settings.load(Map.of());
    var station =
        new Station(
            node(0),
            ActorHost.standalone(),
            settings,
            settings.network.options("127.0.0.1", "127.0.0.1", "", null),
            Endpoints.NO_RANK,
            new OpenOffers(node(0)),
            Pauses.UNKNOWN);
    try {
      int staying = meet(station, 1);
      for (int i = 2; i < NODES; i++) {
        int peer = meet(station, i);
        station.endpoint.run(() -> station.endpoint.messenger().peers().arrived(peer));
        station.departed(new Verdicts.Verdict(node(i), true, "was removed from the cluster"));
      }
      int lastForgotten = NODES - 1 - OpenTransport.REMEMBERED;
      while (station.knows(node(lastForgotten))
          || station.channelStates().size() > OpenTransport.REMEMBERED) {
        Thread.sleep(10);
      }

      assertThat(station.knows(node(2))).isFalse();
      assertThat(station.knows(node(NODES - 1))).isTrue();
      assertThat(meet(station, 1)).isEqualTo(staying);
      assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
          .filteredOn(mapping -> mapping.contains(directory.toString()))
          .hasSize(OpenTransport.REMEMBERED + 1);

      // A late roster may still name one, which must not come back to life.
      Group late = Group.named(1, new int[] {OpenTransport.SELF, meet(station, 2)}, 0);
      while (station
          .endpoint
          .locked(() -> station.endpoint.messenger().peers().departuresFrom(late))
          .isEmpty()) {
        Thread.sleep(10);
      }
    } finally {
      station.endpoint.teardown().abort("the test is over");
    }
  }

  /** A node on this host, whose board is all that there is of it. */
  private int meet(Station station, int number) throws IOException {
    Contact own = station.contact();
    Path home = Files.createDirectories(directory.resolve("node-" + number));
    return station.introduce(
        node(number), new Contact(number, own.host(), home.toString(), true, own.door()));
  }

  private static NodeId node(int number) {
    return new NodeId(new Address("pekko", "test", "127.0.0.1", 1000 + number), number);
  }
}
