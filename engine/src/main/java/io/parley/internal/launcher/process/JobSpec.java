package io.parley.internal.launcher.process;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How to run a job, whatever its program. Without hosts, it runs here. */
public record JobSpec(
    int ranks,
    List<String> jvmOptions,
    boolean threads,
    boolean tagOutput,
    boolean keepGoing,
    Optional<Debugging> debugging,
    Optional<Path> trace,
    Optional<Hosts> hosts) {
  public JobSpec withOption(String jvmOption) {
    return new JobSpec(
        ranks,
        Stream.concat(jvmOptions.stream(), Stream.of(jvmOption)).toList(),
        threads,
        tagOutput,
        keepGoing,
        debugging,
        trace,
        hosts);
  }

  /** The rank whose JVM waits for a debugger, and where. */
  public record Debugging(int rank, int port) {}

  /** Where the ranks go, and whether srun takes them there in place of the remote shell. */
  public record Hosts(List<Hostfile.Share> shares, boolean bySlurm) {}
}
