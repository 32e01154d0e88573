package io.parley.internal.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigResolveOptions;
import io.parley.internal.runtime.ActorHost;
import io.parley.internal.util.Threads;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.serialization.Serialization;
import org.apache.pekko.serialization.SerializationExtension;

/**
 * The serializers of one rank of a job. Pekko ties serializers to an actor system and its class
 * loader, so each loader gets an idle system of its own, when its first object is moved.
 * Thread-safe.
 */
public final class JobSerializers {
  /** A job's ranks all run one program, and have proved that to each other. */
  private static final String DEFAULTS =
      """
      pekko.actor {
        allow-java-serialization = on
        warn-about-java-serializer-usage = off
      }
      """;

  private record Application(ClassLoader loader, Config pekko) {}

  /** They last as long as the JVM, so that a test's many jobs start one. */
  private static final Map<Application, ActorSystem> SYSTEMS = new ConcurrentHashMap<>();

  private final ClassLoader rankLoader;
  private final Map<ClassLoader, ActorSystem> byLoader = new ConcurrentHashMap<>();

  /** For the rank that the calling thread runs. */
  public JobSerializers() {
    this.rankLoader =
        requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), JobSerializers.class.getClassLoader());
  }

  /** Blocks the first time. */
  public ActorSystem systemFor(Class<?> type) {
    return byLoader.computeIfAbsent(loaderFor(type), JobSerializers::systemOf);
  }

  /** The rank's own, unless the type comes from one that sees more, as a plug-in's does. */
  private ClassLoader loaderFor(Class<?> type) {
    ClassLoader own = type.getClassLoader();
    for (ClassLoader above = own; above != null; above = above.getParent()) {
      if (above.equals(rankLoader)) {
        return requireNonNull(own);
      }
    }
    return rankLoader;
  }

  private static ActorSystem systemOf(ClassLoader loader) {
    Config user =
        ConfigFactory.parseProperties((Properties) System.getProperties().clone())
            .withFallback(ConfigFactory.defaultApplication(loader));
    return SYSTEMS.computeIfAbsent(
        new Application(loader, user.withOnlyPath("pekko")),
        _ -> Threads.uninterrupted(() -> start(loader, user)));
  }

  private static ActorSystem start(ClassLoader loader, Config user) {
    Config all =
        ActorHost.idleOverrides()
            .withFallback(user)
            .withFallback(ConfigFactory.parseString(DEFAULTS))
            .withFallback(ConfigFactory.defaultReferenceUnresolved(loader))
            .resolve(ConfigResolveOptions.defaults().setAllowUnresolved(true));
    // What the application leaves unresolved elsewhere is no concern of the serializers'.
    Config usable =
        all.isResolved()
            ? all
            : all.withOnlyPath("pekko")
                .withFallback(ConfigFactory.defaultReference(loader))
                .resolve();
    ActorSystem system = ActorSystem.create("parley-objects", usable, loader);
    try {
      Serialization _ = SerializationExtension.get(system);
      return system;
    } catch (Exception | LinkageError failure) {
      system.terminate();
      throw new IllegalArgumentException(
          "check pekko.actor.serializers and serialization-bindings: " + failure, failure);
    }
  }
}
