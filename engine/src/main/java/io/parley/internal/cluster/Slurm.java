package io.parley.internal.cluster;

import io.parley.internal.host.JobDirectory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What Slurm's variables say of this process. */
public record Slurm(Map<String, String> environment) {
  /** The start of a host list: {@code node[007-010,12],other}. */
  private static final Pattern FIRST_NODE = Pattern.compile("([^,\\[]|\\[[^]]*])+");

  private static final int FIRST_PORT = 20_000;
  private static final int PORTS = 10_000;

  /** Empty if the variable is not set. */
  public String get(String name) {
    return environment.getOrDefault("SLURM_" + name, "").strip();
  }

  public boolean isInJob() {
    return !get("JOB_ID").isEmpty() || !get("PROCID").isEmpty();
  }

  /**
   * Whether srun started this process, or a script around it. A batch script has no step, and the
   * steps of an interactive shell have ids of ten digits.
   */
  public boolean isTask() {
    if (!get("STEP_ID").matches("\\d{1,9}")) {
      return false;
    }
    ProcessHandle self = ProcessHandle.current();
    return get("TASK_PID").equals(Long.toString(self.pid()))
        || (get("PTY_PORT").isEmpty() && !descendsFromRank(self));
  }

  /** The first task on the step's first node, which need not be task 0. */
  boolean coordinates() {
    return (get("LOCALID").isEmpty() || ownNode().isEmpty())
        ? get("PROCID").equals("0")
        : get("LOCALID").equals("0") && ownNode().equals(firstNode());
  }

  public String ownNode() {
    return environment.getOrDefault("SLURMD_NODENAME", "");
  }

  /** As host:port, or empty. The port follows from the job and the step. */
  String coordinator() {
    int port = FIRST_PORT + Math.floorMod((get("JOB_ID") + "." + get("STEP_ID")).hashCode(), PORTS);
    return firstNode().isEmpty() ? "" : firstNode() + ":" + port;
  }

  /** Checks that the others can find the coordinator by its node's name, which will not change. */
  void checkFirstNode() {
    String problem;
    try {
      boolean loopback = InetAddress.getByName(firstNode()).isLoopbackAddress();
      problem = loopback && !get("STEP_NUM_NODES").matches("1?") ? "means loopback here" : "";
    } catch (UnknownHostException _) {
      problem = "does not resolve";
    }
    if (!problem.isEmpty()) {
      throw new IllegalArgumentException(
          "the name of the step's first node, %s, %s; start the job with 'parley run' in place of srun, or set PARLEY_COORDINATOR to an address:port on the node of task 0"
              .formatted(firstNode(), problem));
    }
  }

  private String firstNode() {
    var first =
        FIRST_NODE.matcher(
            get("STEP_NODELIST").isEmpty() ? get("JOB_NODELIST") : get("STEP_NODELIST"));
    return first.lookingAt() ? first.group().replaceAll("\\[(\\d+)[^]]*]", "$1") : "";
  }

  /** A rank's children inherit its variables. Every rank or its launcher owns a job directory. */
  private boolean descendsFromRank(ProcessHandle self) {
    List<Long> owners = JobDirectory.all().stream().map(JobDirectory::ownerPid).toList();
    for (ProcessHandle above = self.parent().orElse(null);
        above != null && !get("TASK_PID").isEmpty();
        above = above.parent().orElse(null)) {
      if (owners.contains(above.pid())) {
        return true;
      } else if (get("TASK_PID").equals(Long.toString(above.pid()))) {
        break;
      }
    }
    return false;
  }
}
