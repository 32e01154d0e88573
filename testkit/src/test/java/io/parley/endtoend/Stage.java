package io.parley.endtoend;

import io.parley.Program;
import io.parley.testkit.Simulation;
import java.util.stream.Stream;

/** Where a program that starts no threads can run: on a job's threads, or in the simulator. */
record Stage(String name, Runner runner) {
  private static final int SEEDS = 30;

  @FunctionalInterface
  interface Runner {
    void run(int ranks, Program program);
  }

  static Stream<Stage> all() {
    Runner simulator = (ranks, program) -> Simulation.ranks(ranks).explore(SEEDS, program);
    return Stream.concat(
        Job.variants().map(job -> new Stage(job.toString(), job::run)),
        Stream.of(new Stage("simulated", simulator)));
  }

  void run(int ranks, Program program) {
    runner.run(ranks, program);
  }

  /** Seeds, and not repetition, give a simulation its variety. */
  int rounds(int onThreads) {
    return name.equals("simulated") ? 5 : onThreads;
  }

  @Override
  public String toString() {
    return name;
  }
}
