package io.parley.internal.cli;

import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.Slurm;
import io.parley.internal.launcher.process.Hostfile;
import io.parley.internal.launcher.process.JobSpec;
import io.parley.internal.launcher.program.LaunchException;
import io.parley.internal.launcher.remote.Allocation;
import io.parley.internal.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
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

  private static final int DEBUG_PORT = 5005;

  /** What a rank that stands at a breakpoint would trip. */
  private static final List<String> TIMEOUTS =
      List.of("peer-timeout", "hang-report", "join-timeout", "close-timeout");

  @Option(
      names = "--threads",
      description = "Run each host's ranks as threads of one JVM, which starts sooner.")
  boolean threads;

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

  @Option(
      names = "--tls",
      description =
          "Encrypt network links within a host too. Between hosts they are, unless"
              + " -Dparley.tls=off.")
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

  @Option(
      names = "--debug",
      paramLabel = "RANK[:PORT]",
      description =
          "That rank waits for a debugger on loopback, at port 5005 by default. Timeouts are"
              + " lifted.")
  @Nullable String debug;

  @Option(names = "--tag-output", description = "Start each line of output with its rank.")
  boolean tagOutput;

  /**
   * Checks the options here, so that a mistake is reported once and not by every rank.
   *
   * @param asked the number of ranks, or null for one in each slot of an allocation or hostfile
   * @param usual the number without an allocation, or null if the command has no default
   */
  JobSpec toSpec(@Nullable Integer asked, @Nullable Integer usual)
      throws LaunchException, IOException {
    var slurm = new Slurm(System.getenv());
    Allocation.refuseSeveralLaunchers(slurm);
    Optional<Hostfile> hosts =
        hostfile != null ? Optional.of(Hostfile.read(hostfile)) : Allocation.find(slurm);
    Integer slots =
        hosts.filter(_ -> hostfile == null || usual == null).map(Hostfile::slots).orElse(usual);
    Integer ranks = asked != null ? asked : slots;
    if (ranks == null) {
      throw new LaunchException("say how many ranks with -n, as in -n 4");
    } else if (ranks < 1 || ranks > Settings.MAX_RANKS) {
      throw new LaunchException("-n must be from 1 to " + Settings.MAX_RANKS + ", not " + ranks);
    }
    List<Hostfile.Share> shares = hosts.map(all -> all.place(ranks)).orElse(List.of());
    if (shares.size() > ClusterNode.MAX_GROUP_SIZE) {
      throw new LaunchException(
          "a job has at most " + ClusterNode.MAX_GROUP_SIZE + " hosts, not " + shares.size());
    }
    boolean here =
        shares.size() <= 1
            && shares.stream()
                .allMatch(
                    share ->
                        share.isLocal()
                            || (hostfile == null && share.host().equals(slurm.ownNode())));
    return new JobSpec(
        ranks,
        jvmOptions(),
        threads,
        tagOutput,
        keepGoing,
        debugging(ranks),
        Optional.ofNullable(trace),
        here ? Optional.empty() : Optional.of(new JobSpec.Hosts(shares, hostfile == null)));
  }

  private Optional<JobSpec.Debugging> debugging(int ranks) throws LaunchException {
    if (debug == null) {
      return Optional.empty();
    }
    var parts = Pattern.compile("(\\d{1,5})(?::(\\d{1,5}))?").matcher(debug);
    int port =
        !parts.matches()
            ? -1
            : parts.group(2) == null ? DEBUG_PORT : Integer.parseInt(parts.group(2));
    if (port < 0 || port > 0xffff || Integer.parseInt(parts.group(1)) >= ranks) {
      throw new LaunchException(
          "--debug takes a rank from 0 to %s, and perhaps a port, as in --debug 0:5005, but got '%s'"
              .formatted(ranks - 1, debug));
    }
    return Optional.of(new JobSpec.Debugging(Integer.parseInt(parts.group(1)), port));
  }

  private List<String> jvmOptions() throws LaunchException {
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
    if (debug != null) {
      TIMEOUTS.forEach(key -> allProperties.putIfAbsent("parley." + key, "3650d"));
    }
    var options = new ArrayList<>(jvmFlags);
    for (Map.Entry<String, String> property : allProperties.entrySet()) {
      if (SET_BY_LAUNCHER.contains(property.getKey())) {
        throw new LaunchException(
            "the launcher sets " + property.getKey() + " itself; leave out -D" + property.getKey());
      }
      options.add("-D" + property.getKey() + "=" + property.getValue());
    }
    return List.copyOf(options);
  }
}
