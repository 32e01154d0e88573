package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Jobs under a real Slurm, whose nodes are the three {@link Hosts}. Only node3's name does not
 * resolve.
 */
@Order(2)
@Timeout(300)
@Tag("long")
class SlurmTest {
  @TempDir Path directory;
  private Hosts hosts;

  /** Says where it runs. With an argument, rank 0 also starts a child that calls init. */
  static final class Where {
    private Where() {}

    static void main(String[] args) throws Exception {
      try (Communicator world = Parley.init()) {
        String host = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        IO.println(world.rank() + " of " + world.allReduce(1, Op.SUM) + " on " + host);
        if (args.length > 0 && world.rank() == 0) {
          new ProcessBuilder(Launch.uncachedJava(Where.class.getName()))
              .inheritIO()
              .start()
              .waitFor();
        }
      }
    }
  }

  static final class Aborting {
    private Aborting() {}

    static void main(String[] args) {
      try (Communicator world = Parley.init()) {
        if (world.rank() == 1) {
          world.abort(7);
        }
        world.barrier();
      }
    }
  }

  @BeforeEach
  void startSlurm() throws Exception {
    Hosts.assumeAvailable();
    assumeTrue(
        "true".equals(System.getenv("CI")) || Files.exists(Path.of("/usr/sbin/slurmd")),
        "needs slurmctld, slurmd, slurm-client and munge");
    hosts = new Hosts(directory);
    Files.writeString(
        directory.resolve("slurm.conf"),
"""
ClusterName=test
SlurmctldHost=alpha(192.0.2.1)
SlurmUser=root
AuthInfo=socket=%1$s/munge
StateSaveLocation=%1$s/state
SlurmdSpoolDir=%1$s/spool-%%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
NodeName=node[1-3] NodeHostname=alpha,bravo,charlie NodeAddr=192.0.2.[1-3] CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""
            .formatted(directory));
    String here = "cd '" + directory + "'; export SLURM_CONF=$PWD/slurm.conf; ";
    hosts.alpha.run(
        here
            +
"""
mungekey -c -k $PWD/munge.key
munged -f --key-file=$PWD/munge.key --socket=$PWD/munge --pid-file=/run/munge.pid --seed-file=/run/munge.seed --log-file=$PWD/munge.log
slurmctld -D -c >slurmctld.log 2>&1 &
""");
    for (Hosts.Host host : List.of(hosts.alpha, hosts.bravo, hosts.charlie)) {
      host.run(here + "slurmd -D >slurmd-" + host.name + ".log 2>&1 &");
    }
    Launch.eventually(
        "the nodes are idle",
        () -> hosts.alpha.run(here + "sinfo -h -t idle -o %D || true").equals("3"));
  }

  @AfterEach
  void removeHosts() throws IOException {
    if (hosts != null) {
      hosts.close();
    }
  }

  @Test
  void theLauncherSpreadsRanksOverTheAllocation() throws Exception {
    String run = words(Launch.java(Launch.LAUNCHER)) + " run -J-XX:TieredStopAtLevel=1 ";
    String program = "'" + Where.class.getName() + "'";
    for (String how : List.of("", "--threads ")) {
      assertThat(batch("-N3 -n4", run + how + program))
          .containsExactlyInAnyOrder(
              "0 of 4 on alpha", "1 of 4 on alpha", "2 of 4 on bravo", "3 of 4 on charlie");
    }
    assertThat(
            batch(
                "-N2 -n2", "srun " + run + "-n 2 " + program + " 2>&1 | grep -c 'Leave out srun'"))
        .containsExactly("2");
  }

  @Test
  void onlyTheTasksOfAStepAreRanks() throws Exception {
    String java = words(Launch.java(Where.class.getName()));
    assertThat(
            batch(
                "-N3 -n3",
"""
%1$s
export PARLEY_SECRET=known-to-three-hosts-that-nothing-else-can-reach
srun -n2 -m arbitrary -w node2,node1 %1$s with-child
srun -N1 -n2 -O -w node3 %1$s 2>&1 | grep -c 'node3, does not resolve'
"""
                    .formatted(java)))
        .containsExactlyInAnyOrder(
            "0 of 1 on alpha", "0 of 2 on bravo", "1 of 2 on alpha", "0 of 1 on bravo", "2");
  }

  @Test
  void anAbortFailsEveryTaskOfAStep() throws Exception {
    assertThat(
            batch(
                "-N2 -n3",
                """
                export PARLEY_SECRET=known-to-three-hosts-that-nothing-else-can-reach
                srun %s >step.out 2>&1 || echo failed
                grep -c 'barrier failed: rank 1 has called abort with status 7' step.out
                """
                    .formatted(words(Launch.java(Aborting.class.getName())))))
        .containsExactly("failed", "3");
  }

  /** What the script printed. */
  private List<String> batch(String size, String script) throws Exception {
    Files.writeString(directory.resolve("job"), "#!/bin/sh\n" + script + "\n");
    try (Launch job =
        hosts.alpha.start(
            Map.of("SLURM_CONF", directory.resolve("slurm.conf").toString()),
            List.of("sh", "-c", "sbatch -Q --wait -o job.out " + size + " job; cat job.out"))) {
      return job.finish("")
          .out()
          .lines()
          .filter(line -> !line.matches("srun: [wW]arning.*|Submitted .*"))
          .toList();
    }
  }

  private static String words(List<String> command) {
    return command.stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
  }
}
