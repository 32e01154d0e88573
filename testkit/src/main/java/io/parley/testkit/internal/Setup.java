package io.parley.testkit.internal;

import io.parley.internal.remote.OneSided;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.request.Tuning;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** What the user asked to simulate. The seed decides the rest. */
public record Setup(int ranks, List<Twist> twists) {
  public static final long DEFAULT_MAX_STEPS = 2_000_000;

  /** The default of a large job, in which one allreduce takes some 400 steps for each rank. */
  private static final long DEFAULT_STEPS_PER_RANK = 10_000;

  private static final int MAX_RANKS = 4096;

  /** As {@code parley.max-requests} has it by default. */
  private static final MaxRequests USUAL_LIMIT = new MaxRequests(4_000_000);

  /** A departure from an ordinary run. Each prints as the call that asks for it. */
  public sealed interface Twist {}

  public record NoBuffering() implements Twist {}

  public record Kill(int rank) implements Twist {}

  public record KillAny(int count) implements Twist {}

  public record WithoutStalls() implements Twist {}

  public record AllowUnreceived() implements Twist {}

  public record MaxSteps(long steps) implements Twist {}

  /** For Parley's own tests: every seed uses this strategy. */
  public record Scheduling(Strategy strategy) implements Twist {}

  public record BreakLink(int rank, int other) implements Twist {}

  public record FailRegistrations() implements Twist {}

  public record FailTransfers() implements Twist {}

  /** For Parley's own tests: fixes the collectives' algorithms and segment size. */
  public record Algorithms(Tuning.Algorithms algorithms, long segmentBytes) implements Twist {}

  /** For Parley's own tests: fixes the rendezvous, and wraps each rank's remote memory. */
  public record Rig(
      Tuning.Rendezvous rendezvous,
      OneSided.Limits limits,
      BiFunction<Integer, RemoteMemory, RemoteMemory> wrap)
      implements Twist {}

  /** For Parley's own tests: lowers {@code parley.max-requests}. */
  public record MaxRequests(int limit) implements Twist {}

  /** For Parley's own tests: each rank's host. Every collective then uses messages. */
  public record Placement(List<Integer> hosts) implements Twist {}

  public static Setup of(int ranks) {
    if (ranks < 1 || ranks > MAX_RANKS) {
      throw new IllegalArgumentException(
          "a simulation has 1 to " + MAX_RANKS + " ranks, not " + ranks);
    }
    return new Setup(ranks, List.of());
  }

  public Setup with(Twist twist) {
    return new Setup(ranks, Stream.concat(twists.stream(), Stream.of(twist)).toList());
  }

  public int checkRank(int rank) {
    if (rank < 0 || rank >= ranks) {
      throw new IllegalArgumentException("rank " + rank + " is not one of 0 to " + (ranks - 1));
    }
    return rank;
  }

  /** The code that makes this simulation. */
  public String code(long seed) {
    var code = new StringBuilder("Simulation.ranks(" + ranks + ")");
    for (Twist twist : twists) {
      code.append(
          switch (twist) {
            case NoBuffering _ -> ".withoutBuffering()";
            case Kill(int rank) -> ".kill(" + rank + ")";
            case BreakLink(int rank, int other) -> ".breakLink(" + rank + ", " + other + ")";
            case KillAny(int count) -> ".killAny(" + count + ")";
            case WithoutStalls _ -> ".withoutStalls()";
            case AllowUnreceived _ -> ".allowUnreceived()";
            case MaxSteps(long steps) -> ".maxSteps(" + literal(steps) + ")";
            case FailRegistrations _ -> ".failRegistrations()";
            case FailTransfers _ -> ".failTransfers()";
            case Rig _, Algorithms _, MaxRequests _, Placement _, Scheduling _ -> "";
          });
    }
    return code + ".seed(" + literal(seed) + ")";
  }

  /** A number as Java source. */
  public static String literal(long value) {
    return value + (value == (int) value ? "" : "L");
  }

  Optional<Strategy> strategy() {
    return find(Scheduling.class).map(Scheduling::strategy);
  }

  long maxSteps() {
    return find(MaxSteps.class)
        .map(MaxSteps::steps)
        .orElse(Math.max(DEFAULT_MAX_STEPS, DEFAULT_STEPS_PER_RANK * ranks));
  }

  /** How many ranks the seed picks to kill. */
  int anyKills() {
    return find(KillAny.class).map(KillAny::count).orElse(0);
  }

  boolean allowsStalls() {
    return !has(new WithoutStalls());
  }

  boolean allowsUnreceived() {
    return has(new AllowUnreceived());
  }

  Optional<Rig> rig() {
    return find(Rig.class);
  }

  Optional<Algorithms> algorithms() {
    return find(Algorithms.class);
  }

  Optional<Placement> placement() {
    return find(Placement.class);
  }

  int maxRequests() {
    return find(MaxRequests.class).orElse(USUAL_LIMIT).limit;
  }

  private <T extends Twist> Optional<T> find(Class<T> kind) {
    return twists.reversed().stream().filter(kind::isInstance).map(kind::cast).findFirst();
  }

  boolean has(Twist twist) {
    return twists.contains(twist);
  }

  /** Whether ranks may lose each other, and so leave messages and credit unaccounted for. */
  boolean losesPeers() {
    return anyKills() > 0
        || twists.stream().anyMatch(twist -> twist instanceof Kill || twist instanceof BreakLink);
  }
}
