package io.parley.internal.launcher.remote;

import io.parley.internal.launcher.process.Hostfile;
import io.parley.internal.launcher.process.Jvm;
import io.parley.internal.launcher.process.StartupCache;
import io.parley.internal.launcher.program.ClassPath;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The command that starts a host's agent. Parley and the JDK must be at the same paths there. */
final class AgentCommand {
  private AgentCommand() {}

  static ProcessBuilder bySlurm(String node) {
    // The step gets all that the job has on the node, beside an interactive shell's step too.
    var command =
        new ArrayList<>(
            List.of(
                "srun",
                "--nodes=1",
                "--ntasks=1",
                "--ntasks-per-node=1",
                "--nodelist=" + node,
                "--overlap",
                "--whole",
                "--cpu-bind=none",
                "--mpi=none",
                "--export=ALL",
                "--quiet"));
    command.addAll(agent());
    var builder = new ProcessBuilder(command);
    // These would change the agent's streams, or are an enclosing step's.
    builder
        .environment()
        .keySet()
        .removeIf(
            name ->
                name.matches(
                    "SLURM_(LABELIO|STD(IN|OUT|ERR)MODE|UNBUFFEREDIO|DISTRIBUTION|CPU_BIND.*|PTY_.*)|SRUN_CPUS_PER_TASK"));
    return builder;
  }

  static ProcessBuilder byRemoteShell(Hostfile.Share share, String remoteShell) {
    if (share.isLocal()) {
      return new ProcessBuilder(agent());
    }
    // Without a UTF-8 locale, the agent could not pass other than ASCII in the ranks' arguments.
    // LC_CTYPE would not do: it is ignored if ssh brings along a LANG that the host lacks.
    String line =
        agent().stream()
            .map(word -> "'" + word.replace("'", "'\\''") + "'")
            .collect(Collectors.joining(" ", "exec env LC_ALL=C.UTF-8 ", ""));
    String port = share.port().isEmpty() ? "" : " -p " + share.port();
    return new ProcessBuilder(
        "sh", "-c", "exec " + remoteShell + port + " \"$@\"", "parley", share.host(), line);
  }

  private static List<String> agent() {
    var agent = new ArrayList<>(Jvm.quietCommand());
    agent.add("-XX:TieredStopAtLevel=1");
    // It is there only if the hosts share a home directory.
    StartupCache.named()
        .filter(StartupCache::isReady)
        .ifPresent(
            cache -> {
              agent.add(cache.naming());
              agent.addAll(cache.jvmFlags());
            });
    agent.addAll(List.of("-cp", ClassPath.ofParley().toString(), HostAgent.class.getName()));
    return agent;
  }
}
