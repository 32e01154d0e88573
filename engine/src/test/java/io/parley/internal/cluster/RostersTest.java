package io.parley.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import org.apache.pekko.actor.Address;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Joins over a fake network and clock. */
@Timeout(40)
@Tag("long")
class RostersTest {
  private static final int SEEDS = 300;
  private static final long SECOND = 1_000_000_000;
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  @Test
  void lostRepeatedAndReorderedMessagesOnlyDelayAJoin() {
    for (int seed = 0; seed < SEEDS; seed++) {
      int size = 1 + seed % 6;
      var world = new World(seed, size, size, 0.3);
      world.run();
      assertThat(world.nodes).as("seed %d", seed).allMatch(node -> node.roster() != null);
      assertThat(world.nodes.stream().map(node -> node.roster().roster()).distinct()).hasSize(1);
    }
  }

  @Test
  void moreBiddersThanPlacesFormSeveralGroups() {
    for (int seed = 0; seed < SEEDS; seed++) {
      int bidders = 4 + seed % 5;
      var world = new World(seed, bidders, 3, 0.2);
      world.run();
      assertThat(world.nodes)
          .as("seed %d", seed)
          .filteredOn(node -> node.roster() != null)
          .hasSize(bidders - bidders % 3);
      assertThat(world.nodes).as("seed %d", seed).allMatch(node -> node.disowned.isEmpty());
    }
  }

  @Test
  void theCoordinatorMayBeLostAtAnyPoint() {
    for (int seed = 0; seed < 3 * SEEDS; seed++) {
      var world = new World(seed, 4, 3, 0.2);
      world.nodes.getFirst().messagesToLive = seed % 40;
      world.run();
      assertThat(world.nodes.subList(1, 4))
          .as("seed %d", seed)
          .anyMatch(node -> node.roster() != null);
    }
  }

  @Test
  void nobodyWaitsForAMemberThatWasCutOffAndWentElsewhere() {
    int disowned = 0;
    for (int seed = 0; seed < 3 * SEEDS; seed++) {
      var world = new World(seed, 6, 3, 0.2);
      world.nodes.getFirst().messagesToLive = seed % 60;
      world.splitNs = world.random.nextLong(3 * SECOND);
      world.run();
      disowned += world.nodes.stream().mapToInt(node -> node.disowned.size()).sum();
    }
    assertThat(disowned).as("rosters that the seeds made a node disown").isPositive();
  }

  private record Event(long atNs, Runnable action) {}

  private static final class World {
    private static final long SPLIT_LASTS_NS = 10 * SECOND;

    final Random random;
    final List<Node> nodes = new ArrayList<>();

    /** From then on, for a while, odd and even nodes cannot hear each other. */
    long splitNs = Long.MAX_VALUE;

    private final int seed;
    private final double loss;
    private final PriorityQueue<Event> events =
        new PriorityQueue<>(Comparator.comparingLong(Event::atNs));
    private long nowNs;

    World(int seed, int bidders, int size, double loss) {
      this.seed = seed;
      this.random = new Random(seed);
      this.loss = loss;
      for (int i = 0; i < bidders; i++) {
        var node = new Node(this, i, size);
        nodes.add(node);
        within(SECOND, () -> node.rosters.join(node.bid, nowNs, node.outcomes::add));
        within(Rosters.TICK_NS, node::tick);
      }
    }

    /** Then checks what must hold whatever happened. */
    void run() {
      while (nowNs < 2 * TIMEOUT.toNanos()) {
        Event event = events.remove();
        nowNs = event.atNs;
        event.action.run();
      }
      for (Node node : nodes.stream().filter(Node::isAlive).toList()) {
        assertThat(node.outcomes).as("seed %d", seed).hasSize(1);
        Control.Commit roster = node.roster();
        if (roster == null) {
          continue;
        }
        assertThat(roster.members())
            .contains(node.bid)
            .hasSize(node.bid.size())
            .doesNotHaveDuplicates();
        for (Control.Bid member : roster.members()) {
          Node other = find(member.from());
          boolean joined = other.roster() != null && other.roster().roster() == roster.roster();
          if (joined) {
            assertThat(other.roster().members()).isEqualTo(roster.members());
          }
          assertThat(!other.isAlive() || joined != other.disowned.contains(roster.roster()))
              .as("seed %d: %s either joined or disowned the roster of %s", seed, other.id, node.id)
              .isTrue();
        }
      }
    }

    void within(long limitNs, Runnable action) {
      events.add(new Event(nowNs + random.nextLong(limitNs), action));
    }

    void carry(Node from, Node to, Control.AboutGroup message) {
      if (nowNs > splitNs
          && nowNs - splitNs < SPLIT_LASTS_NS
          && (from.id.uid() + to.id.uid()) % 2 == 1) {
        return;
      }
      for (int copies = random.nextDouble() < loss ? 0 : 1 + random.nextInt(5) / 4;
          copies > 0;
          copies--) {
        within(
            SECOND / 2,
            () -> {
              // As the control actor, which listens to no node that it has given up.
              if (to.isAlive() && !to.givenUp.contains(message.from())) {
                to.rosters.receive(message, nowNs);
              }
            });
      }
    }

    Node find(NodeId id) {
      return nodes.get((int) id.uid());
    }
  }

  private static final class Node implements Rosters.Surroundings {
    final World world;
    final NodeId id;
    final Control.Bid bid;
    final Rosters rosters;
    final List<Rosters.Outcome> outcomes = new ArrayList<>();
    final Set<Long> disowned = new HashSet<>();
    final Set<NodeId> givenUp = new HashSet<>();
    long messagesToLive = Long.MAX_VALUE;

    Node(World world, int number, int size) {
      this.world = world;
      this.id = new NodeId(new Address("pekko", "test", "127.0.0.1", 1 + number), number);
      this.bid = new Control.Bid(id, "g", newId(), size, -1, ControlCodecTest.CONTACT);
      this.rosters = new Rosters(id, TIMEOUT, this);
    }

    boolean isAlive() {
      return messagesToLive >= 0;
    }

    Control.Commit roster() {
      return !outcomes.isEmpty() && outcomes.getFirst() instanceof Rosters.Formed(var roster)
          ? roster
          : null;
    }

    void tick() {
      rosters.tick(world.nowNs);
      world.events.add(new Event(world.nowNs + Rosters.TICK_NS, this::tick));
    }

    @Override
    public void tell(NodeId to, Control message) {
      if (messagesToLive-- > 0) {
        world.carry(this, world.find(to), (Control.AboutGroup) message);
      } else if (messagesToLive == -1) {
        for (Node other : world.nodes) {
          world.within(
              2 * SECOND,
              () -> {
                other.givenUp.add(id);
                other.rosters.lost(id);
              });
        }
      }
    }

    @Override
    public void tellAll(Control message) {
      world.nodes.stream()
          .filter(other -> !other.id.equals(id))
          .forEach(other -> tell(other.id, message));
    }

    @Override
    public void disown(Control.Commit roster) {
      assertThat(disowned.add(roster.roster())).as("the first time").isTrue();
    }

    @Override
    public long newId() {
      return world.random.nextLong();
    }
  }
}
