package io.parley.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.CancelledException;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.PeerFailedException;
import io.parley.Request;
import io.parley.testkit.Simulation;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AsTheyEndTest {
  @Test
  void eachIndexComesOnceInTheOrderOfEnding() {
    List<Integer> order = List.of(2, 0, 3, 1);
    Simulation.ranks(2)
        .explore(
            20,
            world -> {
              if (world.rank() == 0) {
                for (int tag : order) {
                  world.send(Buffer.of(new int[100]), 1, tag);
                  world.barrier();
                }
              } else {
                List<Request> requests =
                    IntStream.range(0, 4)
                        .mapToObj(tag -> world.ireceive(Buffer.of(new int[100]), 0, tag))
                        .toList();
                var seen = new ArrayList<Integer>();
                for (int index : Request.asTheyEnd(requests)) {
                  seen.add(index);
                  world.barrier();
                }
                assertThat(seen).isEqualTo(order);
                assertThat(Request.asTheyEnd(requests)).containsExactly(0, 1, 2, 3);
                assertThat(Request.asTheyEnd(List.of())).isEmpty();
              }
            });
  }

  @Test
  void anInterruptLeavesTheRestPendingAndAFailureCountsAsAnEnd() {
    Parley.run(
        1,
        world -> {
          List<Request> requests =
              List.of(world.ireceive(Buffer.empty(), 0, 0), world.ireceive(Buffer.empty(), 0, 1));
          Iterator<Integer> endings = Request.asTheyEnd(requests).iterator();
          Thread.currentThread().interrupt();
          assertThatThrownBy(endings::next).isInstanceOf(CancelledException.class);
          assertThat(Thread.interrupted()).isTrue();
          assertThat(requests.get(1).cancel()).isTrue();
          world.send(Buffer.empty(), 0, 0);
          assertThat(List.of(endings.next(), endings.next())).containsExactly(1, 0);
          assertThatThrownBy(endings::next).isInstanceOf(NoSuchElementException.class);
        });
  }

  @Test
  void aWildcardThatNobodyIsLeftToMatchIsReported() {
    Parley.run(
        2,
        world -> {
          if (world.rank() == 0) {
            Request any = world.ireceive(Buffer.empty(), Communicator.ANY_SOURCE, 0);
            assertThatThrownBy(Request.asTheyEnd(List.of(any)).iterator()::next)
                .isInstanceOf(PeerFailedException.class);
          }
        });
  }
}
