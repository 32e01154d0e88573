package io.parley.internal.cli;

import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.launcher.process.Hostfile;
import io.parley.internal.launcher.process.JobSpec;
import io.parley.internal.launcher.program.LaunchException;
import io.parley.internal.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that starts ranks. */
final class JobOptions {
  private static final Set<String> SET_BY_LAUNCHER =
      Set.of(
          "parley.rank",
          "parley.size",
          "parley.coordinator",
          "parley.job-directory",
          "parley.trace-directory");

  @Option(
      names = "--link",
      paramLabel = "LINK",
      description = "What carries messages: ${COMPLETION-CANDIDATES}.")
  Settings.@Nullable LinkChoice link;

  @Option(
      names = "--hostfile",
      paramLabel = "FILE",
      description =
          "Run on these hosts, over ssh. Each line is 'host', 'host slots=2' or 'host:2'.")
  @Nullable Path hostfile;

  @Option(names = "--tls", description = "Encrypt the network links, with keys made for this job.")
  boolean tls;

  @Option(names = "--keep-going", description = "When a rank fails, leave the others running.")
  boolean keepGoing;

  @Option(
      names = "--trace",
      paramLabel = "FILE",
      description = "Write every rank's operations as JSON, for Perfetto.")
  @Nullable Path trace;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      mapFallbackValue = "",
      description = "A system property or Parley setting for every rank.")
  Map<String, String> properties = new LinkedHashMap<>();

  @Option(
      names = "-J",
      paramLabel = "FLAG",
      description = "A JVM flag for every rank, such as -J-Xmx2g.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(names = "--tag-output", description = "Start each line of output with its rank.")
  boolean tagOutput;

  /** Checks the options here, so that a mistake is reported once and not by every rank. */
  JobSpec toSpec(int ranks) throws LaunchException {
    if (ranks < 1 || ranks > Settings.MAX_RANKS) {
      throw new LaunchException("-n must be from 1 to " + Settings.MAX_RANKS + ", not " + ranks);
    }
    for (String flag : jvmFlags) {
      if (!flag.startsWith("-")) {
        throw new LaunchException("-J takes a JVM flag, as in -J-Xmx2g, but got '" + flag + "'");
      }
    }
    var allProperties = new LinkedHashMap<>(properties);
    if (link != null) {
      allProperties.put("parley.link", link.toString());
    }
    if (tls) {
      allProperties.put("parley.tls", "on");
    }
    Settings settings = checkSettings(allProperties);
    if (hostfile != null && ranks > ClusterNode.MAX_GROUP_SIZE) {
      throw new LaunchException(
          "a job across hosts has at most " + ClusterNode.MAX_GROUP_SIZE + " ranks, not " + ranks);
    }
    Optional<JobSpec.Hosts> hosts =
        hostfile == null
            ? Optional.empty()
            : Optional.of(new JobSpec.Hosts(Hostfile.read(hostfile).place(ranks), settings));

    var jvmOptions = new ArrayList<>(jvmFlags);
    allProperties.forEach((key, value) -> jvmOptions.add("-D" + key + "=" + value));
    return new JobSpec(
        ranks, List.copyOf(jvmOptions), tagOutput, keepGoing, Optional.ofNullable(trace), hosts);
  }

  private static Settings checkSettings(Map<String, String> properties) throws LaunchException {
    var settings = new LinkedHashMap<>(properties);
    settings.keySet().removeIf(key -> !key.startsWith("parley."));
    for (String key : settings.keySet()) {
      if (SET_BY_LAUNCHER.contains(key)) {
        throw new LaunchException("the launcher sets " + key + " itself; leave out -D" + key);
      }
    }
    try {
      return Settings.load(settings);
    } catch (IllegalArgumentException e) {
      throw new LaunchException(String.valueOf(e.getMessage()));
    }
  }
}
