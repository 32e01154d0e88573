package io.parley.embedded;

import static io.parley.embedded.Nodes.bytes;
import static io.parley.embedded.Nodes.failureOf;
import static io.parley.embedded.Nodes.get;
import static io.parley.embedded.Nodes.nameOf;
import static io.parley.embedded.Nodes.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.BulkRef;
import io.parley.Communicator;
import io.parley.Offer;
import io.parley.Parley;
import io.parley.PeerFailedException;
import io.parley.internal.cluster.NodeMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import javax.management.JMX;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.cluster.Cluster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Starting, watching and stopping a node. */
@Timeout(40)
@Tag("long")
class ExtensionTest {
  private static final long PID = ProcessHandle.current().pid();

  @Test
  void shutdownFlushesAndLeavesNothing() throws Exception {
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    List<Path> files = Nodes.directoriesOf(PID);
    try (var nodes = new Nodes(2, "")) {
      assertThat(nodes.parley(0)).isSameAs(nodes.parley(0));
      assertThat(Nodes.directoriesOf(PID)).as("before first use").isEqualTo(files);
      List<Communicator> pair = nodes.group(2);
      assertThat(Nodes.directoriesOf(PID)).hasSize(files.size() + 2);
      Parley leaver = nodes.parley(1);
      BulkRef ref = leaver.offer(Buffer.of(new byte[8])).ref();
      var join = leaver.join("never", 2);
      byte[] data = bytes(8 << 20);
      var send = pair.get(1).isend(Buffer.of(data), 0, 0).toCompletionStage();

      nodes.at(1).terminate();
      failureOf(join).hasMessageContaining("shutting down");
      var into = new byte[data.length];
      pair.get(0).receive(Buffer.of(into), 1, 0);
      assertThat(Arrays.mismatch(into, data)).isEqualTo(-1);
      get(send);

      get(nodes.at(1).getWhenTerminated());
      failureOf(nodes.parley(0).fetch(ref, Buffer.of(into)))
          .isInstanceOf(PeerFailedException.class)
          .hasMessageContaining(nameOf(nodes.at(1)));
      failureOf(leaver.join("late", 1)).hasMessageContaining("shutting down");
      failureOf(leaver.fetch(ref, Buffer.of(into))).hasMessageContaining("shutting down");
    }
    assertThat(Nodes.directoriesOf(PID)).isEqualTo(files);
    assertThat(
            ManagementFactory.getPlatformMBeanServer()
                .queryNames(new ObjectName("io.parley:*"), null))
        .isEmpty();
    until(
        "its threads have ended",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(
                    thread ->
                        !threads.contains(thread)
                            && thread.getName().matches("(?i).*(parley|aeron).*")));
  }

  @Test
  void jmxAndTheFlightRecorderShowWhatHappens(@TempDir Path directory) throws Exception {
    try (var nodes = new Nodes(2, "");
        var recording = new Recording()) {
      recording.start();
      String owner = nameOf(nodes.at(1));
      Offer offer = nodes.parley(1).offer(Buffer.of(new byte[1 << 20]));
      get(nodes.parley(0).fetch(offer.ref(), Buffer.of(new byte[1 << 20])));
      NodeMXBean bean =
          JMX.newMXBeanProxy(
              ManagementFactory.getPlatformMBeanServer(),
              new ObjectName("io.parley:type=Node,address=" + ObjectName.quote(owner)),
              NodeMXBean.class);
      Map<String, Long> counters = bean.getCounters();
      assertThat(counters).containsEntry("offers.open", 1L);
      assertThat(
              counters.get("bytes.streamed")
                  + counters.get("bytes.get")
                  + counters.get("bytes.put"))
          .isEqualTo(1 << 20);
      assertThat(bean.getChannels()).containsExactly(Map.entry(nameOf(nodes.at(0)), "connected"));
      offer.close();
      assertThat(bean.getCounters()).containsEntry("offers.open", 0L);

      // Its Parley runs on, so only the removal can fail the wait.
      List<Communicator> pair =
          Nodes.group(
              List.of(
                  nodes.at(0),
                  nodes.add("pekko.cluster.run-coordinated-shutdown-when-down = off")));
      var wait = pair.get(0).ireceive(Buffer.empty(), 1, 0).toCompletionStage();
      Cluster.get(nodes.at(0)).down(Cluster.get(nodes.at(2)).selfAddress());
      failureOf(wait)
          .isInstanceOf(PeerFailedException.class)
          .hasMessageContainingAll(nameOf(nodes.at(2)), "removed from the cluster");

      Path file = directory.resolve("events.jfr");
      recording.dump(file);
      List<RecordedEvent> events = RecordingFile.readAllEvents(file);
      assertThat(events)
          .filteredOn(named("Connect"))
          .anyMatch(event -> owner.equals(event.getString("peer")));
      assertThat(events)
          .filteredOn(named("Transfer"))
          .anyMatch(event -> event.getLong("bytes") == 1 << 20);
      assertThat(events)
          .filteredOn(named("Failure"))
          .anyMatch(event -> nameOf(nodes.at(2)).equals(event.getString("peer")));
    }
  }

  @Test
  void aNodeThatCouldNotStartSaysWhyAndTriesAgain() throws Exception {
    try (var nodes = new Nodes(1, "")) {
      BulkRef ref;
      try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        Parley owner = Parley.get(nodes.add("parley.port-range = " + taken.getLocalPort()));
        ref = owner.offer(Buffer.of(bytes(100))).ref();
        failureOf(nodes.parley(0).fetchBytes(ref))
            .isInstanceOf(PeerFailedException.class)
            .hasMessageContainingAll("could not start", "parley.port-range");
      }
      assertThat(get(nodes.parley(0).fetchBytes(ref)).toArray()).isEqualTo(bytes(100));
    }
  }

  @Test
  void aTransferGetsTheWholeTimeoutOfTheShutdownPhase() throws Exception {
    try (var nodes = new Nodes(2, "")) {
      List<Communicator> pair = nodes.group(2);
      var send = pair.get(1).isend(Buffer.of(bytes(1 << 20)), 0, 0).toCompletionStage();
      nodes.at(1).terminate();
      // The phase has five seconds.
      Thread.sleep(3000);
      assertThat(pair.get(0).receive(Buffer.of(new byte[1 << 20]), 1, 0).bytes())
          .isEqualTo(1 << 20);
      get(send);
    }
  }

  @Test
  void aWrongSetUpIsNamed() throws Exception {
    assertRefused(
        "parley.advertised-port = 7000", IllegalArgumentException.class, "parley.port-range");
    assertRefused(
        "parley.peer-timeuot = 1s", IllegalArgumentException.class, "parley.peer-timeuot");
    assertRefused(
        "parley.join-timeout = soon", IllegalArgumentException.class, "parley.join-timeout");
  }

  private static void assertRefused(String settings, Class<?> type, String words) throws Exception {
    ActorSystem<Void> system = Nodes.system(settings);
    try {
      assertThatThrownBy(() -> Parley.get(system)).isInstanceOf(type).hasMessageContaining(words);
    } finally {
      Nodes.stop(system);
    }
  }

  private static Predicate<RecordedEvent> named(String name) {
    return event -> event.getEventType().getName().equals("io.parley." + name);
  }
}
