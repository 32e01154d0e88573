package io.parley.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.Buffer;
import io.parley.DeadlockException;
import io.parley.Parley;
import io.parley.PeerFailedException;
import io.parley.Request;
import io.parley.TruncatedException;
import io.parley.internal.job.LocalJob;
import io.parley.internal.settings.Settings;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Waiting for many requests costs, and says, no more than it must. */
@Timeout(30)
class ManyRequestsTest {
  private static final int MANY = 2000;

  @Test
  void oneCauseIsShownOnceAndTheRestAreCounted() {
    Parley.run(
        2,
        world -> {
          var requests = new ArrayList<Request>();
          for (int tag = 0; tag < MANY && world.rank() == 0; tag++) {
            requests.add(world.ireceive(Buffer.empty(), 1, tag));
          }
          world.barrier();
          if (world.rank() == 0) {
            var failure =
                catchThrowableOfType(PeerFailedException.class, () -> Request.awaitAll(requests));
            assertThat(failure.getSuppressed())
                .extracting(Throwable::getMessage)
                .containsExactly("1999 more failed, and are not shown");
          }
        });
  }

  @Test
  void onlyAFewOfManyCausesAreShown() {
    Parley.run(
        1,
        world -> {
          var requests = new ArrayList<Request>();
          for (int count = 2; count < 102; count++) {
            requests.add(world.ireceive(Buffer.of(new int[1]), 0, 0));
            world.send(Buffer.of(new int[count]), 0, 0);
          }
          var failure =
              catchThrowableOfType(TruncatedException.class, () -> Request.awaitAll(requests));
          assertThat(failure.getSuppressed()).hasSize(8);
          assertThat(failure.getSuppressed()[0]).isInstanceOf(TruncatedException.class);
          assertThat(failure.getSuppressed()[7]).hasMessageStartingWith("92 more");
        });
  }

  @Test
  void oneDeadlockEndsTheWaitForAll() {
    LocalJob.with(
        Settings.load(Map.of("parley.hang-report", "200ms")),
        () ->
            Parley.run(
                1,
                world -> {
                  var requests = new ArrayList<Request>();
                  for (int tag = 0; tag < MANY; tag++) {
                    requests.add(world.ireceive(Buffer.empty(), 0, tag));
                  }
                  var failure =
                      catchThrowableOfType(
                          DeadlockException.class, () -> Request.awaitAll(requests));
                  assertThat(failure.getSuppressed()).hasSize(2);
                  assertThat(requests).allMatch(Request::isDone);
                }));
  }

  @Test
  void awaitAnyReadsNoFurtherThanTheFirstThatHasEnded() {
    Parley.run(
        1,
        world -> {
          Request ended = world.ireceive(Buffer.empty(), 0, 0);
          world.send(Buffer.empty(), 0, 0);
          ended.await();
          var read = new ArrayList<Integer>();
          List<Request> requests =
              new AbstractList<>() {
                @Override
                public Request get(int index) {
                  read.add(index);
                  return ended;
                }

                @Override
                public int size() {
                  return MANY;
                }
              };
          assertThat(Request.awaitAny(requests)).isZero();
          assertThat(read).containsOnly(0);
        });
  }
}
