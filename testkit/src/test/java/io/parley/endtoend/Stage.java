package io.parley.endtoend;

import io.parley.Program;
import io.parley.testkit.Simulation;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInfo;

/** Where a program that starts no threads can run: on a job's threads, or in the simulator. */
record Stage(String name, Runner runner, int mostRounds) {
  private static final int SEEDS = 30;
  private static final int NETWORK_ROUNDS = 200;

  @FunctionalInterface
  interface Runner {
    void run(int ranks, Program program);
  }

  static Stream<Stage> all(TestInfo test) {
    Runner simulator = (ranks, program) -> Simulation.ranks(ranks).explore(SEEDS, program);
    return Stream.concat(
        Pairwise.variants(test).map(Stage::of), Stream.of(new Stage("simulated", simulator, 5)));
  }

  private static Stage of(Job job) {
    return new Stage(
        job.toString(), job::run, job.isOnNetwork() ? NETWORK_ROUNDS : Integer.MAX_VALUE);
  }

  void run(int ranks, Program program) {
    runner.run(ranks, program);
  }

  /** Seeds, and not repetition, give a simulation its variety. */
  int rounds(int onThreads) {
    return Math.min(onThreads, mostRounds);
  }

  @Override
  public String toString() {
    return name;
  }
}
