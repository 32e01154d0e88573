package io.parley.internal.cluster;

import com.typesafe.config.Config;
import io.parley.internal.net.Network;
import io.parley.internal.settings.Settings;
import java.net.InetAddress;
import java.util.Optional;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.apache.pekko.remote.artery.tcp.SSLEngineProviderSetup;

/**
 * An embedded node's links follow the application's Artery: the same address, and the same keys.
 */
final class ArteryNetwork {
  private ArteryNetwork() {}

  static Network.Options optionsOf(ActorSystem<?> system, Settings settings) {
    if (system.address().hasLocalScope()) {
      String loopback = InetAddress.getLoopbackAddress().getHostAddress();
      return Network.Options.of(settings, settings.termBytes, loopback, loopback, "", null);
    }
    Config artery = system.settings().config().getConfig("pekko.remote.artery");
    String canonical = system.address().getHost().orElseThrow();
    String bind = artery.getString("bind.hostname");
    boolean tls = artery.getString("transport").equals("tls-tcp");
    if (settings.tls == Settings.TlsChoice.ON && !tls) {
      throw new IllegalArgumentException(
          "parley.tls is on, but the keys come from Artery; set pekko.remote.artery.transport ="
              + " tls-tcp");
    }
    return Network.Options.of(
        settings,
        settings.termBytes,
        bind.isEmpty() || bind.startsWith("<") ? canonical : bind,
        canonical,
        "",
        tls ? keysOf(system, artery) : null);
  }

  private static SSLEngineProvider keysOf(ActorSystem<?> system, Config artery) {
    var classic = (ExtendedActorSystem) Adapter.toClassic(system);
    Optional<SSLEngineProviderSetup> setup =
        system.settings().setup().get(SSLEngineProviderSetup.class);
    if (setup.isPresent()) {
      return setup.get().sslEngineProvider().apply(classic);
    }
    String name = artery.getString("ssl.ssl-engine-provider");
    try {
      var constructor =
          Class.forName(name, true, classic.dynamicAccess().classLoader())
              .asSubclass(SSLEngineProvider.class)
              .getDeclaredConstructor(org.apache.pekko.actor.ActorSystem.class);
      // As Artery does, so the class need not be public.
      constructor.setAccessible(true);
      return constructor.newInstance(classic);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("cannot make Artery's SSL engine provider, " + name, failure);
    }
  }
}
