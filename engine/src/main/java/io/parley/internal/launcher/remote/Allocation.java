package io.parley.internal.launcher.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.cluster.Slurm;
import io.parley.internal.launcher.process.Hostfile;
import io.parley.internal.launcher.program.LaunchException;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The nodes that Slurm has given the job in which the launcher runs. */
public final class Allocation {
  /** One count, or a run of them, as in {@code 4(x2),1}. */
  private static final Pattern COUNTS = Pattern.compile("(\\d{1,6})(?:\\(x(\\d{1,6})\\))?");

  private Allocation() {}

  /** Empty outside a job, and in a step, which has only its own node. */
  public static Optional<Hostfile> find(Slurm slurm) throws LaunchException, IOException {
    if (slurm.get("JOB_NODELIST").isEmpty() || slurm.isTask()) {
      return Optional.empty();
    }
    List<String> nodes = expand(slurm.get("JOB_NODELIST"));
    // In the shell of "srun --pty", the tasks are those of its step.
    for (String variable : List.of("TASKS_PER_NODE", "JOB_CPUS_PER_NODE")) {
      List<Integer> slots =
          COUNTS
              .matcher(slurm.get(variable))
              .results()
              .flatMap(
                  run ->
                      Collections.nCopies(
                          run.group(2) == null ? 1 : Integer.parseInt(run.group(2)),
                          Math.max(1, Integer.parseInt(run.group(1))))
                          .stream())
              .toList();
      if (slots.size() == nodes.size()) {
        return Optional.of(Hostfile.of(nodes, slots));
      }
    }
    return Optional.of(Hostfile.of(nodes, Collections.nCopies(nodes.size(), 1)));
  }

  /** Each task of a step would start a whole job of its own. */
  public static void refuseSeveralLaunchers(Slurm slurm) throws LaunchException {
    if (slurm.isTask() && !slurm.get("STEP_NUM_TASKS").matches("1?")) {
      throw new LaunchException(
          "srun has started "
              + slurm.get("STEP_NUM_TASKS")
              + " copies of this command, and each would run a job of its own. Leave out srun,"
              + " since parley calls it itself; for separate jobs, use 'srun env -u"
              + " SLURM_STEP_NUM_TASKS parley run'");
    }
  }

  private static List<String> expand(String nodeList) throws LaunchException, IOException {
    if (nodeList.matches("[\\w.,-]+")) {
      return List.of(nodeList.split(",", -1));
    }
    Process scontrol =
        new ProcessBuilder("scontrol", "show", "hostnames", nodeList)
            .redirectErrorStream(true)
            .start();
    List<String> said = scontrol.inputReader(UTF_8).lines().toList();
    if (scontrol.onExit().join().exitValue() != 0 || said.isEmpty()) {
      throw new LaunchException(
          "scontrol cannot list the nodes " + nodeList + ": " + String.join(" ", said));
    }
    return said;
  }
}
