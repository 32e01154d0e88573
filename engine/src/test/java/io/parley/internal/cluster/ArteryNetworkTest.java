package io.parley.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.internal.net.JobKeys;
import io.parley.internal.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.remote.artery.tcp.ConfigSSLEngineProvider;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.apache.pekko.remote.artery.tcp.SSLEngineProviderSetup;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Option;

/** Embedded nodes whose Artery uses TLS. */
class ArteryNetworkTest {
  private static final Config TLS =
      ConfigFactory.parseString(
              """
              pekko.actor.provider = cluster
              pekko.loglevel = ERROR
              pekko.cluster {
                jmx.enabled = off
                gossip-interval = 100ms
                leader-actions-interval = 100ms
                periodic-tasks-initial-delay = 50ms
                retry-unsuccessful-join-after = 1s
              }
              # Parley closes in good order; leaving the cluster would only take time.
              pekko.coordinated-shutdown.phases {
                cluster-leave.enabled = off
                cluster-exiting.enabled = off
                cluster-exiting-done.enabled = off
                cluster-shutdown.enabled = off
              }
              pekko.remote.artery { transport = tls-tcp, canonical { hostname = "127.0.0.1", port = 0 } }
              parley { link = tcp, remote-memory = none }
              """)
          .withFallback(ConfigFactory.load());

  /** The ports to which the application's keys have opened a session. */
  private static final Set<Integer> SECURED = ConcurrentHashMap.newKeySet();

  private final List<ActorSystem<Void>> systems = new ArrayList<>();

  /** Not public, which Artery allows. */
  static final class Recording implements SSLEngineProvider {
    private final SSLEngineProvider keys;

    Recording(org.apache.pekko.actor.ActorSystem system) {
      this(new ConfigSSLEngineProvider(system));
    }

    Recording(SSLEngineProvider keys) {
      this.keys = keys;
    }

    @Override
    public SSLEngine createServerSSLEngine(String host, int port) {
      return keys.createServerSSLEngine(host, port);
    }

    @Override
    public SSLEngine createClientSSLEngine(String host, int port) {
      SECURED.add(port);
      return keys.createClientSSLEngine(host, port);
    }

    @Override
    public Option<Throwable> verifyClientSession(String host, SSLSession session) {
      return keys.verifyClientSession(host, session);
    }

    @Override
    public Option<Throwable> verifyServerSession(String host, SSLSession session) {
      return keys.verifyServerSession(host, session);
    }
  }

  @AfterEach
  void stop() throws Exception {
    systems.forEach(ActorSystem::terminate);
    for (ActorSystem<Void> system : systems) {
      await(system.getWhenTerminated());
    }
    SECURED.clear();
  }

  @Test
  void linksUseTheKeysOfASetup() throws Exception {
    assertLinksAreSecured(
        ActorSystemSetup.create(
            BootstrapSetup.create(TLS),
            SSLEngineProviderSetup.create(_ -> new Recording(new JobKeys("the application's")))));
  }

  @Test
  @Tag("long")
  void linksUseTheKeyStoreOfAConfiguredProvider(@TempDir Path directory) throws Exception {
    String store = directory.resolve("keys.p12").toString();
    var command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
    command.addAll(List.of("-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-dname", "CN=a"));
    command.addAll(List.of("-keystore", store, "-storepass", "changeme"));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      assertThat(keytool.waitFor()).as("keytool's status").isZero();
    } finally {
      keytool.destroyForcibly();
    }
    Config keys =
        ConfigFactory.parseMap(
            Map.of(
                "ssl-engine-provider", Recording.class.getName(),
                "config-ssl-engine.key-store", store,
                "config-ssl-engine.trust-store", store));

    assertLinksAreSecured(
        ActorSystemSetup.create(
            BootstrapSetup.create(keys.atPath("pekko.remote.artery.ssl").withFallback(TLS))));
  }

  @Test
  void askingForTlsBesideAClearArteryIsRefused() {
    Config clear =
        ConfigFactory.parseString("parley.tls = on, pekko.remote.artery.transport = tcp")
            .withFallback(TLS);
    ActorSystem<Void> system = start(ActorSystemSetup.create(BootstrapSetup.create(clear)));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> ArteryNetwork.optionsOf(system, Settings.of(clear)))
        .withMessageContainingAll("parley.tls", "tls-tcp");
  }

  private void assertLinksAreSecured(ActorSystemSetup setup) throws Exception {
    ActorSystem<Void> first = start(setup);
    ActorSystem<Void> second = start(setup);
    systems.forEach(system -> Cluster.get(system).join(first.address()));
    var joining = Parley.get(first).join("pair", 2, 0);
    long[] sent = new SplittableRandom(1).longs(200_000).toArray();
    long[] received = new long[sent.length];
    try (Communicator one = await(Parley.get(second).join("pair", 2, 1));
        Communicator zero = await(joining)) {
      var send = zero.isend(Buffer.of(sent), 1, 0);
      one.receive(Buffer.of(received), 0, 0);
      send.await();
    }

    assertThat(received).isEqualTo(sent);
    systems.forEach(system -> SECURED.remove(system.address().getPort().orElseThrow()));
    assertThat(SECURED).as("ports other than Artery's").isNotEmpty();
  }

  private ActorSystem<Void> start(ActorSystemSetup setup) {
    ActorSystem<Void> system = ActorSystem.create(Behaviors.empty(), "secure", setup);
    systems.add(system);
    return system;
  }

  private static <T> T await(CompletionStage<T> stage) throws Exception {
    return stage.toCompletableFuture().get(30, TimeUnit.SECONDS);
  }
}
