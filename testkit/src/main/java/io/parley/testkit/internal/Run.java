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
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One seed of one scenario. A rank whose program has returned lingers until nothing moves, so that
 * the audit sees every engine at rest and a wait for a finished rank shows as what it is. Then it
 * closes.
 */
public final class Run {
  private static final int SHOWN_MESSAGES = 40;

  /** So many polls with no progress anywhere are a deadlock too. */
  private static final int MAX_IDLE_POLLS = 200_000;

  /** In simulated time. It outlasts the waits of a communicator that an exception closes. */
  private static final long CAUSE_GRACE_NS = 2_000_000_000;

  private static final ActorHost ACTORS = new ActorHost(ActorHost.standaloneSystem(), 1);

  /** What a run that passed leaves behind. */
  public record Result(long hash, int ranks, List<Sent> messages) {}

  final Timeline timeline;
  final Scheduler scheduler;
  private final Scenario scenario;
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
  private int idlePolls;

  private Run(Scenario scenario, long seed) {
    this.scenario = scenario;
    this.timeline = new Timeline(seed);
    this.scheduler = new Scheduler(timeline, this::onStandstill);
    this.ledger = new Ledger(timeline, scenario.losesPeers(), this::fail);
    this.network = new SimNetwork(timeline, hosts(), drawSlots(), rank -> drivers.get(rank).wake());
    this.tuning = drawTuning();
  }

  /**
   * Runs the program.
   *
   * @throws AssertionError if the run fails
   */
  public static Result of(Scenario scenario, long seed, Program program) {
    var run = new Run(scenario, seed);
    Problem problem;
    try {
      run.setUp(program);
      problem = run.scheduler.run();
    } finally {
      run.endpoints.forEach(endpoint -> endpoint.teardown().dispose());
    }
    if (problem != null) {
      throw new AssertionError(run.report(problem, seed), problem.cause());
    }
    return new Result(run.timeline.hash(), scenario.ranks(), run.ledger.messages());
  }

  /** False for the thread that sets the run up and clears it away. */
  boolean isLive() {
    return Thread.currentThread() != stagehand;
  }

  void noteActivity() {
    idlePolls = 0;
  }

  void notePoll() {
    if (++idlePolls > MAX_IDLE_POLLS && !scheduler.hasTimers()) {
      idlePolls = 0;
      onStandstill();
    }
  }

  void killed(int rank) {
    network.transportOf(rank).abort("was killed by the simulation");
    memories.get(rank).vanish();
  }

  private List<Integer> hosts() {
    return scenario
        .placement()
        .map(Scenario.Placement::hosts)
        .orElse(Collections.nCopies(scenario.ranks(), 0));
  }

  /** Whether the ranks share a host's memory. A rank that waits for nobody in one is buffering. */
  private boolean drawSlots() {
    return timeline.oneIn(2)
        && !scenario.has(new Scenario.NoBuffering())
        && scenario.placement().isEmpty();
  }

  private Tuning drawTuning() {
    int eagerLimit = timeline.oneOf(64, 256, 1024, 4096, 32768);
    long credit = (eagerLimit + 64L) * timeline.oneOf(1, 4, 16, 1024);
    List<Tuning.Rendezvous> modes = List.of(Tuning.Rendezvous.values());
    Tuning.Rendezvous rendezvous =
        timeline.oneIn(2) ? Tuning.Rendezvous.AUTO : modes.get(timeline.below(modes.size()));
    Scenario.Algorithms algorithms =
        scenario
            .algorithms()
            .orElse(
                new Scenario.Algorithms(Tuning.Algorithms.AUTO, timeline.oneOf(16384, 1 << 20)));
    return new Tuning(
        scenario.has(new Scenario.NoBuffering()) ? -1 : eagerLimit,
        Math.max(64, eagerLimit / timeline.oneOf(1, 4)),
        credit,
        !timeline.oneIn(3),
        scenario.maxRequests(),
        scenario.rig().map(Scenario.Rig::rendezvous).orElse(rendezvous),
        timeline.oneIn(4),
        new Tuning.Collectives(
            algorithms.algorithms(),
            algorithms.segmentBytes(),
            timeline.oneOf(5_000, 100_000, 1_000_000)));
  }

  private void setUp(Program program) {
    Scenario.Rig rig = scenario.rig().orElse(null);
    var fabric =
        new SimMemory.Fabric(
            timeline,
            rig == null && timeline.oneIn(3) ? Backend.CMA : Backend.MAPPED,
            !timeline.oneIn(3));
    fabric.failsRegistrations = scenario.has(new Scenario.FailRegistrations());
    fabric.failsTransfers = scenario.has(new Scenario.FailTransfers());
    var limits =
        new OneSided.Limits(
            timeline.oneOf(1, 2, 16), timeline.oneOf(1001, 16384), timeline.oneOf(0, 0, 64));
    for (int rank = 0; rank < scenario.ranks(); rank++) {
      var driver = new SimDriver(this, rank);
      drivers.add(driver);
      var memory = new SimMemory(fabric, driver::wake);
      memories.add(memory);
      var oneSided =
          rig == null
              ? new OneSided(timeline.oneIn(16) ? List.of() : List.of(memory), limits, (_, _) -> {})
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
          new Rank(endpoint, Group.world(rank, scenario.ranks())).asCurrent(Parley::init);
      driver.spawn("main", () -> runRank(program, driver, world));
    }
    for (Scenario.Twist twist : scenario.twists()) {
      if (twist instanceof Scenario.Kill(int rank)) {
        drivers.get(rank).killSometime();
      } else if (twist instanceof Scenario.BreakLink(int rank, int other)) {
        network.breakSometime(rank, other);
      }
    }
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
            new Problem(
                explained ? standstill + "\nOnce the finished ranks had closed, " + threw : threw,
                failure));
      }
    }
    finished.set(driver.rank);
    if (driver.isDoomed()) {
      driver.kill();
    }
    scheduler.block(() -> released.get(driver.rank), null, Driver.FOREVER);
    world.close();
  }

  /**
   * Lets an exception that has closed something at another rank arrive, and be the one reported.
   */
  private void awaitCause(int rank) {
    for (int other = 0; other < endpoints.size(); other++) {
      if (other != rank && !finished.get(other) && endpoints.get(other).teardown().hasUnwound()) {
        scheduler.block(() -> false, null, CAUSE_GRACE_NS);
        return;
      }
    }
  }

  private boolean onStandstill() {
    boolean allFinished =
        drivers.stream().allMatch(driver -> finished.get(driver.rank) || driver.isKilled());
    if (drivers.stream()
        .noneMatch(
            driver ->
                finished.get(driver.rank) && !released.get(driver.rank) && !driver.isKilled())) {
      if (!scheduler.hasTimers()) {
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
    return scenario.losesPeers()
        ? Audit.ofEngines(atRest, false)
        : Audit.ofPrograms(ledger).or(() -> Audit.ofEngines(atRest, true));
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
    return new WaitReport(entries).deadlock() + hint;
  }

  private void fail(String description) {
    scheduler.fail(new Problem(description, null));
  }

  private String report(Problem problem, long seed) {
    List<Sent> all = ledger.messages();
    List<Sent> shown = all.subList(Math.max(0, all.size() - SHOWN_MESSAGES), all.size());
    var report = new StringBuilder("seed " + seed + ": " + problem.description());
    report.append("\n\nReplay: ").append(scenario.code(seed)).append(".run(program)\n");
    if (tuning.eagerLimit() >= 0) {
      report
          .append("With this seed, sends of up to ")
          .append(tuning.eagerLimit())
          .append(" bytes are buffered, within ")
          .append(tuning.creditBytes())
          .append(" bytes of credit.\n");
    }
    if (!all.isEmpty()) {
      report.append(
          shown.size() < all.size()
              ? "\nThe last " + shown.size() + " of " + all.size() + " messages:\n"
              : "\nMessages:\n");
      Exchange.lines(shown).forEach(line -> report.append("  ").append(line).append('\n'));
      report.append('\n').append(Exchange.mermaid(shown, scenario.ranks()));
    }
    return report.toString();
  }
}
