package io.parley.internal.diagnostics;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Group;
import io.parley.internal.link.Transport;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.request.Survey;
import io.parley.internal.runtime.AnyOf;
import io.parley.internal.runtime.CallSite;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.Rank;
import io.parley.internal.runtime.WaitObserver;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One rank's part in explaining a hang. It has no thread: a waiter that is parked wakes once a
 * period and looks. A deadlock is certain when every rank that could wake this one can itself be
 * woken only by a frame, has posted so twice over, and has read every frame that the others wrote
 * to it.
 */
public final class HangWatch implements WaitObserver {
  private static final Logger LOG = LoggerFactory.getLogger(HangWatch.class);
  private static final long SHORTEST_PERIOD_NS = 10_000_000;
  private static final long LONGEST_PERIOD_NS = 1_000_000_000;

  /** How long a rank waits for the others to read its verdict. */
  private static final long SPREADING_NS = 5_000_000_000L;

  /**
   * How long scans must find no free thread, since a single scan can miss work that passes between
   * threads.
   */
  private static final long CLEAR_NS = 150_000_000;

  private record Waiter(Operation operation, boolean timed, long sinceNs) {}

  private final long periodNs;
  private final Endpoint endpoint;
  private final Group world;
  private final StallStore store;
  private final ThreadScanner scanner;
  private final long limitNs;
  private final Map<Thread, Waiter> waiters = new LinkedHashMap<>();
  private final Map<Thread, WaitGraph> verdicts = new HashMap<>();
  private long sequence;
  private long waitId;
  private long postedNs;
  private boolean posted;
  private boolean warned;
  private boolean warnedOfAbsence;
  private @Nullable WaitGraph earlier;
  private long earlierNs;

  /** Whether, at the last look, every rank that could wake this one was waiting too. */
  private boolean allWaiting;

  private boolean clear;
  private long clearSinceNs;

  private HangWatch(Rank rank, StallStore store, ThreadScanner scanner, Duration limit) {
    this.endpoint = rank.endpoint();
    this.world = rank.world();
    this.store = store;
    this.scanner = scanner;
    this.limitNs = limit.toNanos();
    this.periodNs = Math.clamp(limitNs / 4, SHORTEST_PERIOD_NS, LONGEST_PERIOD_NS);
  }

  /** From now on, the rank's waits that last beyond the limit are explained. */
  public static void install(Rank rank, StallStore store, ThreadScanner scanner, Duration limit) {
    rank.endpoint().driver().watchWith(new HangWatch(rank, store, scanner, limit));
  }

  @Override
  public long periodNs() {
    return periodNs;
  }

  @Override
  public void look(Operation operation, boolean timed, long sinceNs) {
    WaitGraph deadlocked = check(new Waiter(operation, timed, sinceNs));
    if (deadlocked == null) {
      return;
    }
    // Wait until the others have the verdict, or they would report this rank's failure and not the
    // deadlock.
    long startNs = System.nanoTime();
    while (!deadlocked.isKnownToAll(world.rank(), store)
        && System.nanoTime() - startNs < SPREADING_NS
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(SHORTEST_PERIOD_NS);
    }
    if (!(operation instanceof AnyOf)) {
      endpoint.abandon(operation);
    }
    // A rank that threw first may have sent the message, or given up the lock, which must not be
    // lost.
    if (!operation.hasEnded() || operation.failure() != null) {
      throw new Deadlock(deadlocked.report().deadlock());
    }
  }

  @Override
  public synchronized void stopWaiting() {
    ThreadScanner.WAITING.remove(Thread.currentThread().threadId());
    verdicts.remove(Thread.currentThread());
    if (waiters.remove(Thread.currentThread()) != null) {
      waitId++;
    }
    if (waiters.isEmpty() && posted) {
      store.post(world.rank(), new byte[0]);
      posted = warned = allWaiting = clear = false;
      earlier = null;
    }
  }

  private synchronized @Nullable WaitGraph check(Waiter waiter) {
    long nowNs = System.nanoTime();
    if (waiters.putIfAbsent(Thread.currentThread(), waiter) == null) {
      waitId++;
      boolean _ = !waiter.timed && ThreadScanner.WAITING.add(Thread.currentThread().threadId());
    }
    if (!verdicts.isEmpty() || (posted && nowNs - postedNs < periodNs / 2)) {
      return verdicts.get(Thread.currentThread());
    }
    scanAndPost(nowNs);
    WaitGraph now = WaitGraph.around(world.rank(), store).orElse(null);
    allWaiting = now != null;
    if (now == null && !warnedOfAbsence && nowNs - waiter.sinceNs >= limitNs) {
      warnOfAbsentRanks();
    }
    if (now != null && now.hasVerdictOn(world.rank(), waitId)) {
      return declareDeadlock(now);
    } else if (now != null
        && earlier != null
        && now.standsStillSince(earlier)
        && nowNs - waiter.sinceNs >= limitNs) {
      if (now.isCertain()) {
        return declareDeadlock(now);
      } else if (!warned
          && now.stalls().firstKey() == world.rank()
          && now.stalls().values().stream()
              .noneMatch(stall -> stall.status() == Stall.Status.UNKNOWN)
          && nowNs - waiter.sinceNs >= limitNs + 2 * periodNs) {
        warned = true;
        LOG.warn(
            "Ranks have long been waiting for each other{}\n{}",
            now.report().cycle(),
            now.report().picture());
      }
    }
    // The earlier graph is kept long enough for every rank to post again.
    if (now == null || earlier == null || nowNs - earlierNs > 3 * periodNs) {
      earlier = now;
      earlierNs = nowNs;
    }
    return null;
  }

  /** Of the ranks that wait, the lowest speaks. */
  private void warnOfAbsentRanks() {
    warnedOfAbsence = true;
    Transport transport = endpoint.messenger().transport;
    List<Integer> absent =
        endpoint.locked(
            () ->
                endpoint.isClosed()
                    ? List.of()
                    : IntStream.range(0, world.size())
                        .filter(rank -> transport.isAbsent(world.peerOf(rank)))
                        .boxed()
                        .toList());
    if (!absent.isEmpty()
        && IntStream.range(0, world.rank()).allMatch(rank -> store.read(rank).length == 0)) {
      LOG.warn(
          "Rank {} has long been waiting, and rank {}{} has not called Parley.init()",
          world.rank(),
          absent.getFirst(),
          absent.size() == 1 ? "" : ", like " + (absent.size() - 1) + " more,");
    }
  }

  private WaitGraph declareDeadlock(WaitGraph graph) {
    waiters.keySet().forEach(thread -> verdicts.put(thread, graph));
    post(Stall.Status.BLOCKED, null, graph.waitIds());
    return graph;
  }

  /** A scan stops every thread, so none is made while a rank that could wake this one works. */
  private void scanAndPost(long nowNs) {
    String active =
        waiters.values().stream().anyMatch(Waiter::timed)
            ? "a wait with a time limit"
            : allWaiting ? scanner.findFreeThread().orElse(null) : null;
    clearSinceNs = clear ? clearSinceNs : nowNs;
    clear = allWaiting && active == null;
    if (active != null) {
      post(Stall.Status.ACTIVE, active, Map.of());
    } else {
      boolean blocked = clear && nowNs - clearSinceNs >= CLEAR_NS;
      post(blocked ? Stall.Status.BLOCKED : Stall.Status.UNKNOWN, null, Map.of());
    }
  }

  /** {@code active} names what could still act, if anything could. */
  private void post(Stall.Status status, @Nullable String active, Map<Integer, Long> deadlocked) {
    posted = true;
    postedNs = System.nanoTime();
    var sites = new LinkedHashMap<Thread, CallSite>();
    waiters.keySet().forEach(thread -> sites.put(thread, CallSite.of(thread.getStackTrace())));
    store.post(
        world.rank(), endpoint.locked(() -> survey(sites, status, active, deadlocked)).encode());
  }

  private Stall survey(
      Map<Thread, CallSite> sites,
      Stall.Status status,
      @Nullable String active,
      Map<Integer, Long> deadlocked) {
    var survey = new Survey(endpoint.messenger());
    BitSet wakers = survey.peersThatMatter();
    var waits = new RankWaits(world.rank());
    boolean settled = false;
    for (var site : sites.entrySet()) {
      Operation operation = requireNonNull(waiters.get(site.getKey())).operation;
      settled |= operation.isSettled();
      waits.addThread(site.getValue());
      List<PeerOperation> requests = operation.awaited();
      if (requests.isEmpty()) {
        waits.addWait(operation.describe());
        IntStream.range(0, world.size()).map(world::peerOf).forEach(wakers::set);
      }
      for (PeerOperation request : requests) {
        waits.addRequest(
            request, world.rankOf(request.peer()), null, () -> survey.nearMisses(request));
      }
    }
    var written = new TreeMap<Integer, Long>();
    var read = new TreeMap<Integer, Long>();
    for (var frames : survey.traffic().entrySet()) {
      written.put(world.rankOf(frames.getKey()), frames.getValue().written());
      read.put(world.rankOf(frames.getKey()), frames.getValue().read());
    }
    // Waits for slots count as this rank's traffic with itself, so that they too show progress.
    written.merge(world.rank(), survey.slotWaits(), Long::sum);
    read.merge(world.rank(), survey.slotWaits(), Long::sum);
    return new Stall(
        world.rank(),
        ++sequence,
        waitId,
        settled || !survey.isAtRest() ? Stall.Status.ACTIVE : status,
        waits.toEntry(active == null ? "" : "\n    but " + active + " could still act"),
        wakers.stream().filter(peer -> !survey.isGone(peer)).map(world::rankOf).boxed().toList(),
        written,
        read,
        deadlocked);
  }
}
