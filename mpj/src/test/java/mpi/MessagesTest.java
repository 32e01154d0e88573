package mpi;

import static mpi.Ranks.assertRefused;
import static mpi.Ranks.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Serializable;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class MessagesTest {
  record Point(int x) implements Serializable {}

  @Test
  void everyBaseTypeArrivesAtItsOffset() {
    Map<Datatype, Object> samples = new LinkedHashMap<>();
    samples.put(MPI.BYTE, new byte[] {1, 2, 3});
    samples.put(MPI.CHAR, new char[] {1, 2, 3});
    samples.put(MPI.SHORT, new short[] {1, 2, 3});
    samples.put(MPI.INT, ints(1, 2, 3));
    samples.put(MPI.LONG, new long[] {1, 2, 3});
    samples.put(MPI.FLOAT, new float[] {1, 2, 3});
    samples.put(MPI.DOUBLE, new double[] {1, 2, 3});
    samples.put(MPI.BOOLEAN, new boolean[] {true, false, true});
    samples.put(MPI.OBJECT, new Point[] {new Point(1), null, new Point(3)});
    Ranks.run(
        2,
        (world, rank) ->
            samples.forEach(
                (type, sample) -> {
                  if (rank == 0) {
                    world.Send(sample, 1, 2, type, 1, 7);
                    return;
                  }
                  assertThat(world.Probe(0, MPI.ANY_TAG).Get_count(type)).isEqualTo(2);
                  assertThat(world.Iprobe(0, 7).tag).isEqualTo(7);
                  Object into =
                      java.lang.reflect.Array.newInstance(sample.getClass().getComponentType(), 5);
                  Object expected =
                      java.lang.reflect.Array.newInstance(sample.getClass().getComponentType(), 5);
                  System.arraycopy(sample, 1, expected, 2, 2);
                  Status status = world.Recv(into, 2, 3, type, MPI.ANY_SOURCE, MPI.ANY_TAG);
                  assertThat(into).isEqualTo(expected);
                  assertThat(
                          ints(
                              status.source,
                              status.tag,
                              status.Get_count(type),
                              status.Get_elements(type)))
                      .containsExactly(0, 7, 2, 2);
                }));
  }

  @Test
  void everyModeDeliversInOrder() {
    Ranks.run(
        2,
        (world, rank) -> {
          int[] data = IntStream.range(0, 12).toArray();
          if (rank == 1) {
            var into = new int[12];
            var receives = new Request[12];
            Arrays.setAll(receives, i -> world.Irecv(into, i, 1, MPI.INT, 0, 0));
            world.Barrier();
            assertThat(Request.Waitall(receives))
                .extracting(status -> status.source)
                .containsOnly(0);
            assertThat(into).isEqualTo(data);
            return;
          }
          world.session().buffered().attach(4);
          world.Barrier();
          world.Send(data, 0, 1, MPI.INT, 1, 0);
          world.Bsend(data, 1, 1, MPI.INT, 1, 0);
          world.Ssend(data, 2, 1, MPI.INT, 1, 0);
          world.Rsend(data, 3, 1, MPI.INT, 1, 0);
          Request.Waitall(
              new Request[] {
                world.Isend(data, 4, 1, MPI.INT, 1, 0),
                world.Ibsend(data, 5, 1, MPI.INT, 1, 0),
                world.Issend(data, 6, 1, MPI.INT, 1, 0),
                world.Irsend(data, 7, 1, MPI.INT, 1, 0)
              });
          Prequest[] sends = {
            world.Send_init(data, 8, 1, MPI.INT, 1, 0),
            world.Bsend_init(data, 9, 1, MPI.INT, 1, 0),
            world.Ssend_init(data, 10, 1, MPI.INT, 1, 0),
            world.Rsend_init(data, 11, 1, MPI.INT, 1, 0)
          };
          Prequest.Startall(sends);
          Request.Waitall(sends);
        });
  }

  @Test
  void aBufferedSendReturnsBeforeItsReceiveAndASynchronousOneDoesNot() {
    Ranks.run(
        1,
        (world, _) -> {
          var data = new int[1 << 19];
          assertRefused(() -> world.Bsend(data, 0, 1, MPI.INT, 0, 0), "none is attached");
          world.session().buffered().attach(4 * data.length - 4);
          assertRefused(
              () -> world.Bsend(data, 0, data.length, MPI.INT, 0, 0), "the attached one has");
          Arrays.fill(data, 5);
          world.Bsend(data, 0, data.length - 1, MPI.INT, 0, 0);
          Arrays.fill(data, 0);
          world.Recv(data, 0, data.length, MPI.INT, 0, 0);
          assertThat(Arrays.stream(data).sum()).isEqualTo(5 * (data.length - 1));
          world.session().buffered().detach();
          Request send = world.Issend(ints(1), 0, 1, MPI.INT, 0, 0);
          assertThat(send.Test()).isNull();
          world.Recv(data, 0, 1, MPI.INT, 0, 0);
          assertThat(send.Wait().Test_cancelled()).isFalse();
        });
  }

  @Test
  void aPersistentRequestSendsWhatItsArrayHoldsAtEachStart() {
    Ranks.run(
        1,
        (world, _) -> {
          String[] data = {""};
          String[] into = {""};
          Prequest[] both = {
            world.Recv_init(into, 0, 1, MPI.OBJECT, 0, 0),
            world.Send_init(data, 0, 1, MPI.OBJECT, 0, 0)
          };
          for (String word : List.of("one", "two")) {
            data[0] = word;
            Prequest.Startall(both);
            assertRefused(both[0]::Start, "still active");
            Request.Waitall(both);
            assertThat(into).containsExactly(word);
          }
          assertThat(both[0].Is_null()).isFalse();
          both[0].Free();
          assertThat(both[0].Is_null()).isTrue();
          assertRefused(both[0]::Start, "freed");
        });
  }

  @Test
  void callsOnArraysCompleteOnlyWhatHasEnded() {
    Ranks.run(
        1,
        (world, _) -> {
          var into = new int[4];
          Request[] requests = {MPI.REQUEST_NULL, null, null, null, null};
          for (int tag = 1; tag < 4; tag++) {
            requests[tag] = world.Irecv(into, tag, 1, MPI.INT, 0, tag);
          }
          assertThat(world.Iprobe(0, MPI.ANY_TAG)).isNull();
          assertThat(Request.Testany(requests)).isNull();
          assertThat(Request.Testsome(requests)).isEmpty();
          world.Ssend(ints(20), 0, 1, MPI.INT, 0, 2);
          assertThat(Request.Testall(requests)).isNull();
          assertThat(requests[2].Is_null()).isFalse();
          assertThat(Request.Waitany(requests).index).isEqualTo(2);
          assertThat(requests[2].Is_null()).isTrue();
          world.Send(ints(30), 0, 1, MPI.INT, 0, 3);
          assertThat(Request.Waitsome(requests))
              .extracting(status -> status.index)
              .containsExactly(3);
          world.Isend(ints(10), 0, 1, MPI.INT, 0, 1).Free();
          Status last;
          do {
            last = Request.Testany(requests);
          } while (last == null);
          assertThat(last.index).isEqualTo(1);
          assertThat(into).containsExactly(0, 10, 20, 30);
          assertThat(Request.Waitany(requests).index).isEqualTo(MPI.UNDEFINED);
          assertThat(Request.Waitsome(requests)).isEmpty();
          assertThat(Request.Testall(requests)).hasSize(5);
        });
  }

  @Test
  void aCancelledReceiveOfObjectsTakesNoLaterMessage() {
    Ranks.run(
        1,
        (world, _) -> {
          var into = new String[1];
          Request receive = world.Irecv(into, 0, 1, MPI.OBJECT, 0, 0);
          receive.Cancel();
          assertThat(receive.Wait().Test_cancelled()).isTrue();
          world.Sendrecv(
              new String[] {"late"}, 0, 1, MPI.OBJECT, 0, 0, into, 0, 1, MPI.OBJECT, 0, 0);
          assertThat(into).containsExactly("late");
        });
  }

  @Test
  void largeObjectsCrossWhileBothRanksSend() {
    Ranks.run(
        2,
        (world, rank) -> {
          var row = new int[1 << 19];
          Arrays.fill(row, rank);
          var into = new int[1][];
          Request receive = world.Irecv(into, 0, 1, MPI.OBJECT, 1 - rank, 0);
          world.Send(new int[][] {row}, 0, 1, MPI.OBJECT, 1 - rank, 0);
          receive.Wait();
          assertThat(Arrays.stream(into[0]).filter(value -> value == 1 - rank).count())
              .isEqualTo(row.length);
        });
  }

  @Test
  void aShiftReplacesItsDataAndStopsAtTheEdges() {
    Ranks.run(
        3,
        (world, rank) -> {
          int[] data = {rank};
          Status status =
              world.Sendrecv_replace(
                  data,
                  0,
                  1,
                  MPI.INT,
                  rank == 2 ? MPI.PROC_NULL : rank + 1,
                  0,
                  rank == 0 ? MPI.PROC_NULL : rank - 1,
                  0);
          assertThat(data).containsExactly(Math.max(0, rank - 1));
          assertThat(status.source).isEqualTo(rank == 0 ? MPI.PROC_NULL : rank - 1);
          assertThat(
                  world.Recv(new String[1], 0, 1, MPI.OBJECT, MPI.PROC_NULL, 0)
                      .Get_count(MPI.OBJECT))
              .isZero();
        });
  }

  @Test
  void repeatedCallsSeeNewContentsAndNewArguments() {
    Ranks.run(
        1,
        (world, _) -> {
          int[] data = {0, 0};
          var into = new int[2];
          var flag = new boolean[1];
          var came = new boolean[1];
          for (int i = 1; i < 7; i++) {
            data[i / 4] = i;
            int count = i == 3 ? 2 : 1;
            world.Send(data, i / 4, count, MPI.INT, 0, 0);
            assertThat(world.Recv(into, i / 4, count, MPI.INT, 0, 0).Get_count(MPI.INT))
                .isEqualTo(count);
            assertThat(into).isEqualTo(data);
          }
          assertRefused(() -> world.Send(data, 1, 1, MPI.FLOAT, 0, 0), "float[], not int[]");
          for (boolean value : new boolean[] {true, false, true}) {
            flag[0] = value;
            world.Send(flag, 0, 1, MPI.BOOLEAN, 0, 0);
            world.Recv(came, 0, 1, MPI.BOOLEAN, 0, 0);
            assertThat(came).containsExactly(value);
          }
        });
  }

  @Test
  void mistakesNameTheirCause() {
    Ranks.run(
        1,
        (world, _) -> {
          assertRefused(() -> world.Send(new long[1], 0, 1, MPI.INT, 0, 0), "int[], not long[]");
          assertRefused(() -> world.Send(new int[1][1], 0, 1, MPI.INT, 0, 0), "as MPI.OBJECT");
          assertRefused(() -> world.Send(ints(1), 1, 1, MPI.INT, 0, 0), "the array has 1");
          assertRefused(() -> world.Send(ints(1), 0, -1, MPI.INT, 0, 0), "count is -1");
          assertRefused(() -> world.Send(ints(1), 0, 1, MPI.INT, 1, 0), "rank is 1");
          assertRefused(() -> world.Send(ints(1), 0, 1, MPI.INT, 0, -5), "tag is -5");
          assertRefused(
              () -> world.Send(new Object[] {Optional.empty()}, 0, 1, MPI.OBJECT, 0, 0),
              "java.util.Optional");
          world.Send(new String[] {"a"}, 0, 1, MPI.OBJECT, 0, 0);
          assertRefused(
              () -> world.Recv(new Point[1], 0, 1, MPI.OBJECT, 0, 0), "java.lang.String came");
          world.Send(new byte[2], 0, 2, MPI.BYTE, 0, 0);
          assertRefused(() -> world.Recv(new Point[1], 0, 1, MPI.OBJECT, 0, 0), "another type");
          world.Send(ints(1, 2), 0, 2, MPI.INT, 0, 0);
          assertThatThrownBy(() -> world.Recv(new int[1], 0, 1, MPI.INT, 0, 0))
              .isInstanceOf(MPIException.class)
              .hasCauseInstanceOf(io.parley.TruncatedException.class);
          assertRefused(MPI.COMM_WORLD::Rank, "call MPI.Init first");
        });
  }
}
