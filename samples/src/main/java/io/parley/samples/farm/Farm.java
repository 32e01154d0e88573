package io.parley.samples.farm;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.Received;
import io.parley.samples.common.Arguments;
import io.parley.samples.common.WholeNumber;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Rank 0 hands out ranges of numbers, one at a time, to whichever worker has finished its last. */
@Command(
    name = "farm",
    description = "Count primes with a task farm that sends objects.",
    footer = "%nExample:%n  parley sample farm -n 4 --below 10000000")
public final class Farm {
  private static final int TAG = 0;
  private static final int RANGE = 50_000;

  sealed interface Order extends Serializable {}

  record Task(int from, int to) implements Order {}

  record Stop() implements Order {}

  record Result(long primes, int largest) implements Serializable {
    Result plus(Result other) {
      return new Result(primes + other.primes, Math.max(largest, other.largest));
    }
  }

  @Option(
      names = "--below",
      paramLabel = "NUMBER",
      converter = Limit.class,
      description = "Count the primes below this (default: ${DEFAULT-VALUE}).")
  int below = 5_000_000;

  public static void main(String[] args) {
    Farm farm = Arguments.parse(new Farm(), args);
    try (Communicator world = Parley.init()) {
      if (world.rank() == 0) {
        Result total = coordinate(world, farm.below);
        System.out.println(
            total.primes() + " primes below " + farm.below + "; the largest is " + total.largest());
      } else {
        work(world);
      }
    }
  }

  static Result coordinate(Communicator world, int below) {
    var tasks = new ArrayDeque<Task>();
    for (int from = 0; from < below; from += RANGE) {
      tasks.add(new Task(from, Math.min(from + RANGE, below)));
    }
    int busy = 0;
    for (int worker = 1; worker < world.size(); worker++) {
      busy += assign(world, tasks, worker) ? 1 : 0;
    }
    var total = new Result(0, 0);
    while (busy > 0) {
      Received<Result> done = world.receiveObject(Result.class, Communicator.ANY_SOURCE, TAG);
      total = total.plus(done.value());
      busy -= assign(world, tasks, done.source()) ? 0 : 1;
    }
    // Tasks are left only if there is no worker.
    return tasks.stream().map(Farm::count).reduce(total, Result::plus);
  }

  static void work(Communicator world) {
    while (world.receiveObject(Order.class, 0, TAG).value() instanceof Task task) {
      world.sendObject(count(task), 0, TAG);
    }
  }

  /** Returns false if the worker is told to stop. */
  private static boolean assign(Communicator world, ArrayDeque<Task> tasks, int worker) {
    Order order = tasks.isEmpty() ? new Stop() : tasks.remove();
    world.sendObject(order, worker, TAG);
    return order instanceof Task;
  }

  private static Result count(Task task) {
    int[] primes = IntStream.range(task.from(), task.to()).filter(Farm::isPrime).toArray();
    return new Result(primes.length, primes.length == 0 ? 0 : primes[primes.length - 1]);
  }

  private static boolean isPrime(int number) {
    for (int divisor = 2; divisor * divisor <= number; divisor++) {
      if (number % divisor == 0) {
        return false;
      }
    }
    return number > 1;
  }

  static final class Limit extends WholeNumber {
    Limit() {
      super(3, 1_000_000_000);
    }
  }
}
