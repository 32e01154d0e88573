package io.parley.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.CancelledException;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Request;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Work on very many things at once. Nothing is timed, but at these sizes a cost that grew with the
 * square would take many minutes, and so meet the test's timeout.
 */
@Timeout(60)
@Tag("long")
class LinearCostTest {
  private static final int MANY = 60_000;

  private final long[] data = LongStream.range(0, MANY).toArray();
  private final Buffer all = Buffer.of(data);

  @Test
  void communicatorsCloseWhileOthersHoldMessages() {
    Parley.run(
        1,
        world -> {
          List<Communicator> teams = Stream.generate(world::duplicate).limit(MANY / 2).toList();
          List<Request> sends =
              teams.stream().map(team -> team.isend(all.slice(7, 1), 0, 0)).toList();
          world.sendReceive(Buffer.empty(), 0, 1, Buffer.empty(), 0, 1);
          long[] got = new long[teams.size()];
          for (int i = 0; i < teams.size(); i++) {
            teams.get(i).receive(Buffer.of(got).slice(i, 1), 0, 0);
            teams.get(i).close();
          }
          Request.awaitAll(sends);
          assertThat(got).containsOnly(7);
          assertThat(world.counters()).containsEntry("requests.open", 0L);
        });
  }

  @Test
  void collectivesWaitForARankThatStartsThemLater() {
    Parley.run(
        2,
        world -> {
          long[] sums = data.clone();
          if (world.rank() == 0) {
            world.receive(Buffer.empty(), 1, 0);
          }
          List<Request> pending =
              IntStream.range(0, MANY)
                  .mapToObj(i -> world.iallReduce(Buffer.of(sums).slice(i, 1), Op.SUM))
                  .toList();
          if (world.rank() == 1) {
            world.send(Buffer.empty(), 0, 0);
          }
          Request.awaitAll(pending);
          assertThat(sums).isEqualTo(LongStream.of(data).map(value -> 2 * value).toArray());
        });
  }

  @Test
  void sendsWithOneTagAreCancelledNewestFirst() {
    Parley.run(
        1,
        world -> {
          List<Request> sends =
              IntStream.range(0, 2 * MANY)
                  .mapToObj(_ -> world.isendSync(Buffer.empty(), 0, 0))
                  .toList();
          world.sendReceive(Buffer.empty(), 0, 1, Buffer.empty(), 0, 1);
          sends.reversed().forEach(Request::cancel);
          assertThatThrownBy(sends.getFirst()::await).isInstanceOf(CancelledException.class);
          assertThat(world.tryProbe(0, 0)).isEmpty();
        });
  }
}
