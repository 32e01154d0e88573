package io.parley.embedded;

import static io.parley.embedded.Nodes.failureOf;
import static io.parley.embedded.Nodes.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.PeerFailedException;
import io.parley.internal.net.JobKeys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/** Connections drop and nodes restart, while the cluster goes on. */
@Timeout(100)
class HealingTest {
  private static final String TLS =
      "pekko.remote.artery { transport = tls-tcp, ssl.ssl-engine-provider = \"%s\" }\n"
          .formatted(Keys.class.getName());

  /** Stands for an application's key store. */
  public static final class Keys implements SSLEngineProvider {
    private final JobKeys keys = new JobKeys("the application's");

    public Keys(org.apache.pekko.actor.ActorSystem system) {}

    @Override
    public SSLEngine createServerSSLEngine(String host, int port) {
      return keys.createServerSSLEngine(host, port);
    }

    @Override
    public SSLEngine createClientSSLEngine(String host, int port) {
      return keys.createClientSSLEngine(host, port);
    }

    @Override
    public Option<Throwable> verifyClientSession(String host, SSLSession session) {
      return Option.empty();
    }

    @Override
    public Option<Throwable> verifyServerSession(String host, SSLSession session) {
      return Option.empty();
    }
  }

  @Test
  void droppedConnectionsOverTcp() throws Exception {
    dropConnections("parley.link = tcp\n", 6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "tls", "udp"})
  @Tag("long")
  void manyDroppedConnections(String link) throws Exception {
    dropConnections(
        link.equals("tls") ? "parley.link = tcp\n" + TLS : "parley.link = " + link + "\n", 20);
  }

  @Test
  @Tag("long")
  void nodesRestartOneByOneUnderLoad() throws Exception {
    String settings = "parley { link = tcp, remote-memory = none }\n";
    try (var nodes = new Nodes(3, settings)) {
      var random = new Random(3);
      for (int oldest = 0; oldest < 3; oldest++) {
        ActorSystem<Void> leaver = nodes.at(oldest);
        ActorSystem<Void> stayer = nodes.at(oldest + 1);
        var loads =
            List.of(
                new Load(leaver, stayer),
                new Load(stayer, leaver),
                new Load(stayer, nodes.at(oldest + 2)));
        var touched = new ArrayList<CompletionStage<Boolean>>();
        var untouched = new ArrayList<CompletionStage<Boolean>>();
        for (int i = 0; i < 30; i++) {
          (i % 3 == 2 ? untouched : touched)
              .add(loads.get(i % 3).start(random.nextInt(3), random.nextInt(3 << 20)));
        }
        Cluster.get(leaver).leave(leaver.address());
        CoordinatedShutdown.get(leaver).runAll(CoordinatedShutdown.unknownReason());
        get(leaver.getWhenTerminated());
        Nodes.all(touched);
        assertThat(Nodes.all(untouched)).containsOnly(true);
        loads.get(0).checkMailbox();
        loads.get(2).checkMailbox();
        String address =
            "pekko.remote.artery.canonical.port = " + leaver.address().getPort().orElseThrow();
        ActorSystem<Void> again = nodes.add(settings + address, oldest + 1);
        assertNewWorkSucceeds(List.of(new Load(again, stayer), new Load(stayer, again)));
      }
    }
  }

  private static void dropConnections(String link, int rounds) throws Exception {
    String settings = link + "parley.remote-memory = none\n";
    try (var first = new Relay();
        var second = new Relay();
        var nodes = new Nodes(1, settings + first.settings())) {
      nodes.add(settings + second.settings());
      var loads = List.of(new Load(nodes.at(0), nodes.at(1)), new Load(nodes.at(1), nodes.at(0)));
      assertNewWorkSucceeds(loads);
      var random = new Random(rounds);
      // Datagrams go on for a moment without their connection, so a round may find none.
      int dropped = 0;
      for (int round = 0; dropped < rounds; round++) {
        Thread.sleep(link.contains("udp") && round % 2 == 0 ? 400 : 0);
        var transfers = new ArrayList<CompletionStage<Boolean>>();
        for (int i = random.nextInt(6); i > 0; i--) {
          transfers.add(
              loads.get(random.nextInt(2)).start(random.nextInt(3), random.nextInt(2 << 20)));
        }
        Thread.sleep(Duration.ofNanos(random.nextLong(20_000_000)));
        dropped += first.drop() + second.drop() > 0 ? 1 : 0;
        assertNewWorkSucceeds(loads);
        assertThat(Nodes.all(transfers))
            .as("transfers that one drop has hit")
            .doesNotContain(false);
      }
      for (Load load : loads) {
        load.checkMailbox();
      }

      Thread.sleep(link.contains("udp") ? 1000 : 0);
      assertNewWorkSucceeds(loads);
      List<Communicator> pair = nodes.group(2);
      assertThat(sumOf(pair)).isEqualTo(2);
      var waits =
          pair.stream()
              .map(rank -> rank.ireceive(Buffer.empty(), 1 - rank.rank(), 0).toCompletionStage())
              .toList();
      assertThat(first.drop() + second.drop()).isPositive();
      waits.forEach(wait -> failureOf(wait).isInstanceOf(PeerFailedException.class));
      assertThat(get(pair.get(0).ishrink()).size()).as("the lower rank goes on alone").isEqualTo(1);
      failureOf(pair.get(1).ishrink()).hasMessageContaining("this rank now counts as dead");
      pair.forEach(Communicator::close);
      assertThat(sumOf(nodes.group(2))).isEqualTo(2);
    }
  }

  private static void assertNewWorkSucceeds(List<Load> loads) throws Exception {
    var transfers =
        IntStream.range(0, 6).mapToObj(i -> loads.get(i % 2).start(i, 200_000 + i)).toList();
    assertThat(Nodes.all(transfers)).containsOnly(true);
  }

  private static long sumOf(List<Communicator> group) throws Exception {
    long[][] ones = {{1}, {1}};
    Nodes.all(
        group.stream()
            .map(rank -> rank.iallReduce(Buffer.of(ones[rank.rank()]), Op.SUM).toCompletionStage())
            .toList());
    return ones[0][0];
  }
}
