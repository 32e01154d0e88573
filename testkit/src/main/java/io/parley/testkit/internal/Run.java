package io.parley.testkit.internal;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.PeerFailedException;
import io.parley.Program;
import io.parley.internal.diagnostics.RankWaits;
import io.parley.internal.diagnostics.WaitReport;
import io.parley.internal.group.Group;
import io.parley.internal.remote.OneSided;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Send;
import io.parley.internal.request.Tuning;
import io.parley.internal.runtime.ActorHost;
import io.parley.internal.runtime.Driver;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.Rank;
import io.parley.internal.util.Causes;
import io.parley.internal.wire.Backend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One seed of one setup. A rank whose program has returned lingers until nothing moves, so that the
 * audit sees every engine at rest and a wait for a finished rank shows as what it is. Then it
 * closes.
 */
public final class Run implements Scheduler.Referee {
  /** No larger group uses slots, and they would be most of a large run's memory. */
  private static final int MAX_RANKS_WITH_SLOTS = 64;

  /** In simulated time. It outlasts the waits of a communicator that an exception closes. */
  private static final long CAUSE_GRACE_NS = 2_000_000_000;

  private static final ActorHost ACTORS = new ActorHost(ActorHost.standaloneSystem(), 1);

  /** What a run leaves behind. */
  public static final class Result {
    final @Nullable Problem problem;
    final Choices choices;
    final Tuning tuning;
    final long steps;
    final boolean timeoutCutIn;
    private final long hash;
    private final List<Happening> history;

    private Result(Run run, @Nullable Problem problem) {
      this.problem = problem;
      this.choices = run.timeline.choices;
      this.tuning = run.tuning;
      this.steps = run.timeline.steps();
      this.timeoutCutIn = run.history.hasTimeoutThatCutIn();
      this.hash = run.timeline.hash();
      this.history = run.history.all();
    }

    public long hash() {
      return hash;
    }

    /** In the order of their matches, and then the rest. */
    public List<Sent> messages() {
      return history.stream().filter(Sent.class::isInstance).map(Sent.class::cast).toList();
    }

    List<Happening> history() {
      return history;
    }
  }

  final Timeline timeline;
  final Scheduler scheduler;
  private final History history = new History();
  private final Timers timers;
  private final Dice dice;
  private final Setup setup;
  private final Ledger ledger;
  private final Tuning tuning;
  private final SimNetwork network;
  private final List<SimDriver> drivers = new ArrayList<>();
  private final List<SimMemory> memories = new ArrayList<>();
  private final List<Endpoint> endpoints = new ArrayList<>();
  private final BitSet finished = new BitSet();
  private final BitSet released = new BitSet();
  private final Thread stagehand = Thread.currentThread();
  private @Nullable String standstill;

  private Run(Setup setup, long seed, Choices choices) {
    this.setup = setup;
    this.timeline =
        new Timeline(seed, setup.strategy().orElseGet(() -> drawStrategy(seed)), choices);
    this.dice = timeline.dice;
    this.timers = new Timers(timeline, history, setup.allowsStalls());
    var stalls = new Stalls(timeline, timers, history, setup.ranks(), setup.allowsStalls());
    this.scheduler = new Scheduler(timeline, timers, stalls, history, this, setup.maxSteps());
    this.ledger = new Ledger(timeline, history, stalls, setup, this::fail);
    this.network = new SimNetwork(timeline, hosts(), drawSlots(), rank -> drivers.get(rank).wake());
    this.tuning = drawTuning();
  }

  /**
   * Runs the subject's program and then its check. With {@code kept}, it makes only those choices.
   */
  static Result of(Setup setup, long seed, @Nullable Set<Choice> kept, Subject subject) {
    var run = new Run(setup, seed, new Choices(kept));
    Problem problem;
    try {
      run.setUp(subject.program());
      problem = run.scheduler.run();
    } finally {
      run.endpoints.forEach(endpoint -> endpoint.teardown().dispose());
    }
    return new Result(run, problem == null ? check(subject) : problem);
  }

  private static @Nullable Problem check(Subject subject) {
    try {
      subject.check().run();
      return null;
    } catch (Exception | AssertionError failure) {
      if (failure instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      return Problem.thrown("the check threw " + failure, failure);
    }
  }

  private static Strategy drawStrategy(long seed) {
    return switch (Dice.keyed(seed, -5).below(5)) {
      case 0, 1 -> Strategy.UNIFORM;
      case 2, 3 -> Strategy.SHUFFLED;
      default -> Strategy.PCT;
    };
  }

  /** False for the thread that sets the run up and clears it away. */
  boolean isLive() {
    return Thread.currentThread() != stagehand;
  }

  void killed(int rank) {
    history.note(new Note(Note.Kind.FAULT, rank, rank, "rank " + rank + " is killed", null));
    network.transportOf(rank).abort("was killed by the simulation");
    memories.get(rank).vanish();
  }

  private List<Integer> hosts() {
    return setup
        .placement()
        .map(Setup.Placement::hosts)
        .orElse(Collections.nCopies(setup.ranks(), 0));
  }

  /** Whether the ranks share a host's memory. A rank that waits for nobody in one is buffering. */
  private boolean drawSlots() {
    return dice.oneIn(2)
        && setup.ranks() <= MAX_RANKS_WITH_SLOTS
        && !setup.has(new Setup.NoBuffering())
        && setup.placement().isEmpty();
  }

  private Tuning drawTuning() {
    int eagerLimit = dice.oneOf(64, 256, 1024, 4096, 32768);
    long credit = (eagerLimit + 64L) * dice.oneOf(1, 4, 16, 1024);
    List<Tuning.Rendezvous> modes = List.of(Tuning.Rendezvous.values());
    Tuning.Rendezvous rendezvous =
        dice.oneIn(2) ? Tuning.Rendezvous.AUTO : modes.get(dice.below(modes.size()));
    Setup.Algorithms algorithms =
        setup
            .algorithms()
            .orElse(new Setup.Algorithms(Tuning.Algorithms.AUTO, dice.oneOf(16384, 1 << 20)));
    return new Tuning(
        setup.has(new Setup.NoBuffering()) ? -1 : eagerLimit,
        Math.max(64, eagerLimit / dice.oneOf(1, 4)),
        credit,
        !dice.oneIn(3),
        setup.maxRequests(),
        setup.rig().map(Setup.Rig::rendezvous).orElse(rendezvous),
        dice.oneIn(4),
        new Tuning.Collectives(
            algorithms.algorithms(),
            algorithms.segmentBytes(),
            dice.oneOf(5_000, 100_000, 1_000_000)));
  }

  private void setUp(Program program) {
    Setup.Rig rig = setup.rig().orElse(null);
    var fabric =
        new SimMemory.Fabric(
            timeline, rig == null && dice.oneIn(3) ? Backend.CMA : Backend.MAPPED, !dice.oneIn(3));
    var limits =
        new OneSided.Limits(dice.oneOf(1, 2, 16), dice.oneOf(1001, 16384), dice.oneOf(0, 0, 64));
    for (int rank = 0; rank < setup.ranks(); rank++) {
      var driver = new SimDriver(this, rank);
      drivers.add(driver);
      var memory = new SimMemory(fabric, driver::wake);
      memories.add(memory);
      var oneSided =
          rig == null
              ? new OneSided(dice.oneIn(16) ? List.of() : List.of(memory), limits, (_, _) -> {})
              : new OneSided(List.of(rig.wrap().apply(rank, memory)), rig.limits(), (_, _) -> {});
      var endpoint =
          new Endpoint(
              new Endpoint.Parts(
                  ACTORS,
                  tuning,
                  network.transportOf(rank),
                  oneSided,
                  driver,
                  ledger.observerOf(rank),
                  Duration.ofSeconds(30)));
      endpoints.add(endpoint);
      Communicator world =
          new Rank(endpoint, Group.world(rank, setup.ranks())).asCurrent(Parley::init);
      driver.spawn("main", () -> runRank(program, driver, world));
    }
    new Faults(timeline, history, drivers, network, fabric).plant(setup);
  }

  private void runRank(Program program, SimDriver driver, Communicator world) {
    try {
      program.run(world);
    } catch (Strand.Stopped stopped) {
      throw stopped;
    } catch (Exception | Error failure) {
      if (!driver.isKilled()) {
        String threw = "rank " + driver.rank + " threw " + failure;
        boolean explained = standstill != null && failure instanceof PeerFailedException;
        if (Causes.include(failure, PeerFailedException.class)) {
          awaitCause(driver.rank);
        }
        scheduler.fail(
            Problem.thrown(
                explained ? standstill + "\nOnce the finished ranks had closed, " + threw : threw,
                failure));
      }
    }
    finished.set(driver.rank);
    if (driver.isDoomed()) {
      driver.kill();
    }
    scheduler.awaitInternally(() -> released.get(driver.rank), Driver.FOREVER);
    world.close();
  }

  /**
   * Lets an exception that has closed something at another rank arrive, and be the one reported.
   */
  private void awaitCause(int rank) {
    for (int other = 0; other < endpoints.size(); other++) {
      if (other != rank && !finished.get(other) && endpoints.get(other).teardown().hasUnwound()) {
        scheduler.awaitInternally(() -> false, CAUSE_GRACE_NS);
        return;
      }
    }
  }

  @Override
  public boolean onStandstill() {
    if (network.spreadNews()) {
      return true;
    }
    boolean allFinished =
        drivers.stream().allMatch(driver -> finished.get(driver.rank) || driver.isKilled());
    if (drivers.stream()
        .noneMatch(
            driver ->
                finished.get(driver.rank) && !released.get(driver.rank) && !driver.isKilled())) {
      if (timers.isEmpty()) {
        fail(describeDeadlock());
      }
      return false;
    }
    if (allFinished) {
      audit().ifPresent(this::fail);
    } else {
      standstill = describeDeadlock();
    }
    released.or(finished);
    drivers.forEach(SimDriver::checkStrands);
    return true;
  }

  private Optional<String> audit() {
    var atRest = new TreeMap<Integer, Messenger>();
    for (SimDriver driver : drivers) {
      Endpoint endpoint = endpoints.get(driver.rank);
      if (!driver.isKilled()
          && !endpoint.isClosed()
          && ledger.open().stream().noneMatch(open -> open.rank == driver.rank)) {
        atRest.put(driver.rank, endpoint.messenger());
      }
    }
    // A program that is cut short by a lost peer cannot be blamed for what it leaves.
    if (setup.losesPeers()) {
      return Audit.ofEngines(atRest, _ -> Set.of());
    }
    // A message that is never received keeps its credit.
    boolean creditIsBack = ledger.unreceived().isEmpty();
    return Audit.ofPrograms(ledger, setup.allowsUnreceived())
        .or(
            () ->
                Audit.ofEngines(atRest, rank -> creditIsBack ? network.linkedTo(rank) : Set.of()));
  }

  @Override
  public Problem describeLivelock() {
    SortedMap<String, Integer> repeats = Exchange.repeats(history);
    var text =
        new StringBuilder(
            "livelock: the ranks have not ended after "
                + setup.maxSteps()
                + " steps. If the program is only long, raise maxSteps\n");
    text.append(describeWaits().picture());
    if (!repeats.isEmpty()) {
      text.append("\nAt the end, these repeat:");
      repeats.forEach((line, count) -> text.append("\n  " + count + " times: " + line));
    }
    return new Problem(text.toString(), null, "livelock " + repeats.keySet());
  }

  private String describeDeadlock() {
    String hint =
        tuning.eagerLimit() < 0
                && ledger.open().stream().anyMatch(open -> open.operation instanceof Send)
            ? "\n"
                + "With buffering off, each send waits for its receive. If the program passes"
                + " otherwise, it works only thanks to buffering, and will hang on larger"
                + " messages; use sendReceive, or post the receive first."
            : "";
    return describeWaits().deadlock() + hint;
  }

  private WaitReport describeWaits() {
    var entries = new TreeMap<Integer, WaitReport.Entry>();
    for (SimDriver driver : drivers) {
      var waits = new RankWaits(driver.rank);
      if (driver.isKilled() || finished.get(driver.rank)) {
        waits.addState(driver.isKilled() ? "was killed" : "has finished");
      } else {
        driver.strands.forEach(strand -> ledger.explain(strand, waits));
      }
      entries.put(driver.rank, waits.toEntry(""));
    }
    return new WaitReport(entries);
  }

  private void fail(String description) {
    scheduler.fail(Problem.of(description));
  }
}
