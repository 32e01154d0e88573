package io.parley.internal.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigResolveOptions;
import io.parley.internal.remote.OneSided;
import io.parley.internal.request.Tuning;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything under {@code parley} in the configuration, checked. {@code reference.conf} explains
 * each.
 */
public final class Settings {
  /** The values of {@code parley.link}. */
  public enum LinkChoice {
    AUTO,
    IPC,
    UDP,
    TCP;

    /** Whether even peers on one host must use the network. */
    public boolean forcesNetwork() {
      return this == UDP || this == TCP;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The values of {@code parley.remote-memory}. */
  public enum MemoryChoice {
    AUTO,
    MAPPED,
    CMA,
    LIBFABRIC,
    NONE
  }

  /** The values of {@code parley.tls}. */
  public enum TlsChoice {
    AUTO,
    ON,
    OFF;

    /** Whether a job's network links are encrypted. */
    public boolean encrypts(boolean acrossHosts) {
      return this == ON || (this == AUTO && acrossHosts);
    }
  }

  /** This process's place in a launched job. */
  public record Placement(int rank, int size, Path jobDirectory) {}

  public static final int MAX_RANKS = 1 << 16;
  private static final long GIB = 1L << 30;
  private static final Config REFERENCE =
      ConfigFactory.parseResources(Settings.class.getClassLoader(), "reference.conf")
          .withOnlyPath("parley")
          .resolve();

  public final LinkChoice link;
  public final MemoryChoice remoteMemory;
  public final String libfabricProvider;
  public final String remoteShell;
  public final String traceDirectory;
  public final Duration peerTimeout;
  public final Duration hangReport;
  public final Duration joinTimeout;
  public final Duration closeTimeout;
  public final Duration stopTimeout;
  public final Duration streamTimeout;
  public final long maxOffered;
  public final long tellBytesUnderWay;
  public final long maxTellBytes;

  /** 0 unless it was set. */
  public final int advertisedPort;

  public final int termBytes;
  public final OneSided.Limits transfers;
  public final PortRange ports;
  public final TlsChoice tls;
  public final @Nullable Placement placement;

  /** Empty unless it was set, as is {@link #advertisedAddress}. */
  public final String bindAddress;

  public final String advertisedAddress;

  /** The rank, size and coordinator of a job across hosts, as text, by full key. */
  public final Map<String, String> assigned;

  private final Tuning.Rendezvous rendezvous;
  private final Tuning.Algorithms algorithms;
  private final long eagerLimit;
  private final long mappedEagerLimit;
  private final long credit;
  private final boolean shortcut;
  private final int maxRequests;

  private Settings(Config config) {
    var reader = new SettingsReader(config, REFERENCE.getConfig("parley"));
    link = reader.choice("link", LinkChoice.class);
    remoteMemory = reader.choice("remote-memory", MemoryChoice.class);
    libfabricProvider = reader.text("libfabric.provider");
    rendezvous = reader.choice("rendezvous", Tuning.Rendezvous.class);
    algorithms = reader.choice("collectives", Tuning.Algorithms.class);
    eagerLimit = reader.size("eager-limit", 0, GIB);
    mappedEagerLimit = reader.size("mapped-eager-limit", 0, GIB);
    credit = reader.size("credit", 0, GIB);
    shortcut = reader.flag("shortcut");
    maxRequests = reader.number("max-requests", 1, 1 << 30);
    traceDirectory = reader.text("trace-directory");
    remoteShell = reader.text("remote-shell");
    peerTimeout = reader.duration("peer-timeout");
    hangReport = reader.duration("hang-report");
    joinTimeout = reader.duration("join-timeout");
    closeTimeout = reader.duration("close-timeout");
    stopTimeout = reader.duration("stop-timeout");
    termBytes =
        reader
            .read(
                "aeron.term-length",
                "a power of two from 64KiB to 256MiB",
                config::getBytes,
                bytes -> Long.bitCount(bytes) == 1 && bytes >= 1 << 16 && bytes <= 1 << 28)
            .intValue();
    transfers =
        new OneSided.Limits(
            reader.number("transfers.tokens", 1, 1024),
            reader.size("transfers.staging", 1, GIB),
            reader.size("transfers.min-segment", 0, GIB));
    bindAddress = reader.text("bind-address");
    advertisedAddress = reader.text("advertised-address");
    ports =
        reader.read(
            "port-range",
            "a port or a range such as 7400-7499",
            key -> PortRange.parse(config.getString(key)),
            _ -> true);
    advertisedPort =
        reader.isSet("advertised-port") ? reader.number("advertised-port", 1, 0xffff) : 0;
    if (advertisedPort != 0 && (ports.first() == 0 || ports.first() != ports.last())) {
      throw new IllegalArgumentException(
          "parley.advertised-port is set, so parley.port-range must be the one port that it is"
              + " mapped to");
    }
    streamTimeout = reader.duration("stream-timeout");
    maxOffered =
        reader.text("max-offered").equals("auto")
            ? Runtime.getRuntime().maxMemory() / 4 * 3
            : reader.size("max-offered", 0, Long.MAX_VALUE);
    tellBytesUnderWay = reader.size("tell.under-way", 1, Long.MAX_VALUE);
    maxTellBytes = reader.size("tell.max-message", 0, 2 * GIB);
    tls =
        reader.read(
            "tls",
            "auto, on or off",
            key ->
                config.getString(key).equals("auto")
                    ? TlsChoice.AUTO
                    : config.getBoolean(key) ? TlsChoice.ON : TlsChoice.OFF,
            _ -> true);
    placement = placement(reader);
    assigned =
        Stream.of("rank", "size", "coordinator")
            .collect(Collectors.toMap(key -> "parley." + key, reader::text));
  }

  /**
   * Reads the overrides, then system properties, then the application's configuration.
   *
   * @throws IllegalArgumentException naming an unknown key or a bad value
   */
  public static Settings load(Map<String, String> overrides) {
    return load(overrides, ConfigFactory::defaultApplication);
  }

  /** As {@link #load(Map)}, for the application that this loader finds. */
  public static Settings load(Map<String, String> overrides, ClassLoader application) {
    return load(overrides, () -> ConfigFactory.defaultApplication(application));
  }

  private static Settings load(Map<String, String> overrides, Supplier<Config> application) {
    try {
      Config all =
          ConfigFactory.parseMap(overrides)
              .withFallback(
                  ConfigFactory.parseProperties((Properties) System.getProperties().clone()))
              .withFallback(application.get())
              .withFallback(REFERENCE);
      // What the application leaves unresolved elsewhere is no concern of Parley's.
      return new Settings(
          all.resolve(ConfigResolveOptions.defaults().setAllowUnresolved(true))
              .getConfig("parley"));
    } catch (ConfigException unreadable) {
      throw new IllegalArgumentException(
          "Parley's settings cannot be read: " + unreadable.getMessage(), unreadable);
    }
  }

  /** Reads an actor system's configuration. Throws as {@link #load}. */
  public static Settings of(Config application) {
    return new Settings(application.withFallback(REFERENCE).getConfig("parley"));
  }

  /** For a job with so many ranks on this host. */
  public Tuning tuning(int ranksOnHost) {
    return new Tuning(
        eagerLimit,
        mappedEagerLimit,
        credit,
        shortcut,
        maxRequests,
        rendezvous,
        ranksOnHost > Runtime.getRuntime().availableProcessors(),
        Tuning.Collectives.using(algorithms));
  }

  private static @Nullable Placement placement(SettingsReader reader) {
    if (!reader.isSet("job-directory")) {
      return null;
    }
    int size = reader.number("size", 1, MAX_RANKS);
    return new Placement(
        reader.number("rank", 0, size - 1), size, Path.of(reader.text("job-directory")));
  }
}
