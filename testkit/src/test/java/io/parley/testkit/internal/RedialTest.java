package io.parley.testkit.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.lending.Lending;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.link.Sessions;
import io.parley.internal.link.Transport;
import io.parley.internal.remote.OneSided;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Observer;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Survey;
import io.parley.internal.request.Tuning;
import io.parley.internal.runtime.ActorHost;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Two nodes fetch from each other on the simulator's links, which break, while their words about
 * sessions are lost, repeated and late. The sessions, channels and fetches are the real ones.
 */
class RedialTest {
  private static final ActorHost ACTORS = new ActorHost(ActorHost.standaloneSystem(), 1);
  private static final int SEEDS = Integer.getInteger("redial.seeds", 300);
  private static final long TICK_NS = 300_000;
  private static final int TROUBLED_TICKS = 12;
  private static final int CALM_TICKS = 30;

  private Timeline timeline;
  private boolean troubled;
  private final Map<List<Integer>, SimLink.Pipe> pipes = new HashMap<>();
  private final List<Node> nodes = new ArrayList<>();

  @Test
  void noByteIsWrongNoFetchHangsAndNewWorkSucceeds() {
    int sessions = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      try {
        run(seed);
        sessions += nodes.getFirst().sessionOfPeer.size();
      } catch (AssertionError | RuntimeException failure) {
        throw new AssertionError("seed " + seed, failure);
      } finally {
        nodes.forEach(node -> node.actors.close());
      }
    }
    assertThat(sessions).as("sessions in all").isGreaterThan(2 * SEEDS);
  }

  private void run(int seed) {
    timeline = new Timeline(seed);
    pipes.clear();
    nodes.clear();
    nodes.addAll(List.of(new Node(0), new Node(1)));
    troubled = true;
    for (int tick = 0; tick < TROUBLED_TICKS; tick++) {
      Node node = nodes.get(timeline.dice.below(2));
      node.wanted++;
      if (timeline.dice.oneIn(4)) {
        node.giveUp();
      }
      tick();
    }
    troubled = false;
    pipes.values().forEach(SimLink.Pipe::spare);
    // Only a write shows that an idle link has broken, which is why a download tries again.
    nodes.forEach(node -> node.wanted++);
    IntStream.range(0, CALM_TICKS).forEach(_ -> tick());
    for (Node node : nodes) {
      assertThat(node.wanted + node.open).as("fetches left at node " + node.id).isZero();
      node.failed = 0;
      node.wanted++;
    }
    IntStream.range(0, CALM_TICKS).forEach(_ -> tick());
    for (Node node : nodes) {
      assertThat(node.wanted + node.open + node.failed)
          .as("new fetches that did not succeed")
          .isZero();
      assertThat(node.messenger.supervisor.crashCause()).isNull();
      assertThat(new Survey(node.messenger).counters()).containsEntry("requests.open", 0L);
      assertThat(node.sessions.openPeersOf(1 - node.id)).hasSize(1);
      // A group's rank learns from this that its peer is no longer there.
      IntStream.range(1, node.sessionOfPeer.size() - 1)
          .forEach(peer -> assertThat(node.messenger.peers.departureOf(peer)).isNotNull());
    }
  }

  private void tick() {
    nodes.forEach(Node::tick);
    for (long endNs = timeline.nowNs() + TICK_NS;
        timeline.nextNs() < endNs || (!troubled && timeline.nextNs() < Long.MAX_VALUE); ) {
      timeline.step();
    }
  }

  private static byte[] bytes(int count) {
    var noise = new byte[count];
    new Random(count).nextBytes(noise);
    return noise;
  }

  private final class Node implements Transport, Sessions.Peers<Integer>, Messenger.Caretaker {
    final int id;
    final ActorHost.ActorTree actors = ACTORS.admit();
    final Messenger messenger;
    final Sessions<Integer> sessions = new Sessions<>(this);

    /** Peer 0 is this node. */
    final List<Integer> sessionOfPeer = new ArrayList<>(List.of(-1));

    int wanted;
    int open;
    int failed;

    private final Lending lending;
    private final Set<Integer> callers = new TreeSet<>();
    private final Queue<Departure> departures = new ArrayDeque<>();
    private final Task task;
    private boolean stepDue;

    Node(int id) {
      this.id = id;
      this.task = new Task(timeline, id, Task.RANK);
      var tuning =
          new Tuning(
              256,
              256,
              2048,
              !timeline.dice.oneIn(3),
              1000,
              Tuning.Rendezvous.AUTO,
              false,
              Tuning.Collectives.using(Tuning.Algorithms.AUTO));
      var oneSided = new OneSided(List.of(), new OneSided.Limits(1, 1, 0), (_, _) -> {});
      messenger = new Messenger(tuning, this, oneSided, actors.root(), this, new Observer() {});
      lending =
          new Lending(
              messenger,
              0,
              (claim, borrower) -> borrower.lend(new Loan(Layout.of(bytes(claim.getInt())))));
    }

    /** As when a peer has been silent for too long. */
    void giveUp() {
      sessions
          .openPeersOf(1 - id)
          .forEach(peer -> departures.add(Departure.died(peer, "timed out")));
      wake();
    }

    void tick() {
      startFetches();
      if (wanted > 0 || !sessions.toRedial().isEmpty()) {
        say(false);
      }
    }

    private void say(boolean answering) {
      int number = sessions.numberFor(1 - id);
      Node other = nodes.get(1 - id);
      for (int copies = troubled ? timeline.dice.below(3) : 1; copies > 0; copies--) {
        task.soon(
            troubled ? TICK_NS / 3 : 1000,
            () -> {
              other.sessions.hear(id, number, answering);
              if (!answering) {
                other.say(true);
              }
              other.startFetches();
            });
      }
    }

    private void startFetches() {
      for (int peer;
          wanted > 0 && (peer = sessions.agreedPeerOf(1 - id)) != Sessions.NO_PEER;
          wanted--) {
        assertThat(nodes.get(1 - id).sessionOfPeer).contains(sessionOfPeer.get(peer));
        var into = new byte[timeline.dice.anyScale(12)];
        byte[] claim = ByteBuffer.allocate(4).putInt(into.length).array();
        Operation fetch = lending.fetch(peer, Layout.of(claim), Layout.of(into));
        open++;
        fetch.listen(
            _ -> {
              open--;
              failed += fetch.failure() == null ? 0 : 1;
              assertThat(fetch.failure() != null || Arrays.equals(into, bytes(into.length)))
                  .isTrue();
            });
        fetch.start();
        if (troubled && timeline.dice.oneIn(5)) {
          task.soon(
              20_000,
              () -> {
                fetch.abandon();
                wake();
              });
        }
      }
      wake();
    }

    private void wake() {
      if (!stepDue) {
        stepDue = true;
        task.soon(500, this::step);
      }
    }

    private void step() {
      stepDue = false;
      long before = messenger.activity();
      messenger.service(timeline.nowNs());
      do {
        actors.mailboxes().drain();
      } while (messenger.runDeferred());
      messenger.poll();
      actors.mailboxes().drain();
      if (messenger.runDeferred() || messenger.activity() != before) {
        wake();
      }
    }

    @Override
    public int open(Integer node, int session) {
      assertThat(session).isGreaterThan(sessionOfPeer.getLast());
      sessionOfPeer.add(session);
      return sessionOfPeer.size() - 1;
    }

    @Override
    public boolean isCut(int peer) {
      return messenger.peers.departureOf(peer) != null;
    }

    @Override
    public void supersede(int peer) {
      departures.add(Departure.died(peer, "has moved on"));
    }

    @Override
    public Link connect(int peer) {
      int session = sessionOfPeer.get(peer);
      nodes.get(1 - id).callers.add(session);
      nodes.get(1 - id).wake();
      return new SimLink(pipe(id, session), pipe(1 - id, session));
    }

    private SimLink.Pipe pipe(int from, int session) {
      return pipes.computeIfAbsent(
          List.of(from, session),
          _ -> {
            var pipe =
                new SimLink.Pipe(
                    new Task(timeline, from, session),
                    nodes.get(from)::wake,
                    nodes.get(1 - from)::wake);
            if (troubled && timeline.dice.oneIn(2)) {
              pipe.breakSometime(() -> {});
            }
            return pipe;
          });
    }

    @Override
    public void service(long nowNs, Listener listener) {
      for (int session : List.copyOf(callers)) {
        if (sessionOfPeer.contains(session) && callers.remove(session)) {
          listener.arrived(sessionOfPeer.indexOf(session));
        }
      }
      while (!departures.isEmpty()) {
        listener.departed(departures.remove());
      }
    }

    @Override
    public Departure departureOf(int peer) {
      return null;
    }

    @Override
    public boolean isAttended() {
      return true;
    }

    @Override
    public long nowNs() {
      return timeline.nowNs();
    }

    @Override
    public void noteWork() {}

    @Override
    public void abort(String cause) {
      throw new AssertionError(cause, messenger.supervisor.crashCause());
    }

    @Override
    public void close() {}
  }

  private record Loan(Layout data) implements Lending.Loan {
    @Override
    public Failure end(boolean sent) {
      return null;
    }
  }
}
