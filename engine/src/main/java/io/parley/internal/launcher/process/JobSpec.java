package io.parley.internal.launcher.process;

import io.parley.internal.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How to run a job, whatever its program. Without hosts, it runs here. */
public record JobSpec(
    int ranks,
    List<String> jvmOptions,
    boolean tagOutput,
    boolean keepGoing,
    Optional<Path> trace,
    Optional<Hosts> hosts) {
  public JobSpec withOption(String jvmOption) {
    return new JobSpec(
        ranks,
        Stream.concat(jvmOptions.stream(), Stream.of(jvmOption)).toList(),
        tagOutput,
        keepGoing,
        trace,
        hosts);
  }

  /** Where the ranks go, and the settings that say how to get there. */
  public record Hosts(List<Hostfile.Share> shares, Settings settings) {}
}
