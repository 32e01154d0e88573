package io.parley.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.Op;
import io.parley.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Plays one rank's part in small collectives on communicators that come and go, and so pass their
 * shared slots on.
 */
final class CollectiveRank {
  private final Communicator world;

  /** Alike at every rank. */
  private final SplittableRandom script;

  private final List<Communicator> teams = new ArrayList<>();

  CollectiveRank(Communicator world, long seed) {
    this.world = world;
    this.script = new SplittableRandom(seed);
  }

  void play() {
    teams.add(world.split(world.rank() / 2, 0));
    teams.add(world.duplicate());
    for (int calls = 4 + script.nextInt(12); calls > 0; calls--) {
      Communicator team = teams.get(script.nextInt(teams.size()));
      call(team, script.nextInt(4), script.nextInt(1000), script.nextBoolean() ? 1 : 20);
      if (script.nextInt(3) == 0) {
        Communicator parent = script.nextBoolean() ? world : teams.getFirst();
        teams.removeLast().close();
        teams.add(parent.duplicate());
      }
    }
  }

  private static void call(Communicator team, int kind, long base, int count) {
    int root = (int) (base % team.size());
    long[] values = new long[count];
    Arrays.fill(values, base << team.rank());
    long sum = base * ((1L << team.size()) - 1);
    if (kind == 0) {
      await(team.iallReduce(Buffer.of(values), Op.SUM));
      assertThat(values).containsOnly(sum);
    } else if (kind == 1) {
      long[] sums = new long[count];
      team.reduce(Buffer.of(values), Buffer.of(sums), Op.SUM, root);
      assertThat(sums).containsOnly(team.rank() == root ? sum : 0);
    } else {
      await(team.ibroadcast(Buffer.of(values), root));
      assertThat(values).containsOnly(base << root);
    }
  }

  /** The timeout gives stalls something to wait for. */
  private static void await(Request request) {
    try {
      request.await(Duration.ofSeconds(1));
    } catch (DeadlineException _) {
      request.await();
    }
  }
}
