package io.parley.endtoend;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.assertStatus;
import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static io.parley.endtoend.Talk.signal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.Buffer;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import io.parley.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Ranks that close or throw, and what a job leaves behind. */
class LifecycleTest {
  @Test
  void parleyRunGivesEachRankItsNumber() {
    Set<Integer> ranks = ConcurrentHashMap.newKeySet();
    Parley.run(
        3,
        world -> {
          assertThat(world.size()).isEqualTo(3);
          ranks.add(world.rank());
        });
    assertThat(ranks).containsExactlyInAnyOrder(0, 1, 2);
  }

  @OnEveryVariant
  void whatAPeerSentBeforeItClosedIsStillReceived(Job job) {
    var closed = new CountDownLatch(1);
    job.runWithoutFinalBarrier(
        world -> {
          for (int value = 0; value < 100; value++) {
            sendInt(world, value, 1, 0);
          }
          world.close();
          closed.countDown();
        },
        world -> {
          closed.await();
          for (int value = 0; value < 100; value++) {
            assertThat(receiveInt(world, 0, 0)).isEqualTo(value);
          }
          assertFailsNaming(0, () -> receiveInt(world, 0, 0));
          Job.assertNothingOpen(world);
        });
  }

  @OnEveryVariant
  void requestsThatAClosedPeerCanNoLongerMeetFail(Job job) {
    job.runWithoutFinalBarrier(
        world -> {
          Request receive = world.ireceive(Buffer.empty(), 1, 0);
          Request send = world.isend(Memory.NATIVE.message(4 * E, 1), 1, 0);
          signal(world, 1);
          assertFailsNaming(1, receive::await);
          assertFailsNaming(1, send::await);
          assertFailsNaming(1, () -> world.sendSync(Buffer.empty(), 1, 0));
          assertFailsNaming(1, () -> world.probe(1, 0));
          Job.assertNothingOpen(world);
          sendInt(world, 7, 2, 0);
        },
        world -> awaitSignal(world, 0),
        world -> assertThat(receiveInt(world, ANY_SOURCE, 0)).isEqualTo(7));
  }

  @OnEveryVariant
  void aReceiveFromAPeerThatClosedWithoutEverConnectingFails(Job job) {
    job.runWithoutFinalBarrier(
        world -> assertFailsNaming(1, () -> receiveInt(world, 1, 0)), _ -> {});
  }

  @OnEveryVariant
  void theLastRankLeftStillReceivesFromItselfByWildcard(Job job) {
    job.runWithoutFinalBarrier(
        world -> {
          assertFailsNaming(1, () -> world.probe(1, 0));
          for (int bytes : new int[] {8, 256 * E}) {
            Inbox inbox = Memory.HEAP.inbox(bytes);
            Request send = world.isend(Memory.HEAP.message(bytes, 1), 0, 0);
            assertStatus(world.receive(inbox.buffer(), ANY_SOURCE, 0), 0, 0, bytes);
            inbox.assertHolds(bytes, 1);
            send.await();

            Request receive = world.ireceive(inbox.buffer(), ANY_SOURCE, 0);
            send = world.isend(Memory.HEAP.message(bytes, 2), 0, 0);
            assertStatus(receive.await(), 0, 0, bytes);
            inbox.assertHolds(bytes, 2);
            send.await();
          }
          assertFailsNaming(1, () -> world.receive(Buffer.empty(), ANY_SOURCE, 0));
          Job.assertNothingOpen(world);
        },
        _ -> {});
  }

  @OnEveryVariant
  void aRankThatThrowsFailsItsPeersRequestsAndTheJob(Job job) {
    var mistake = new ArithmeticException("the solver diverged");
    var seenByPeer = new AtomicReference<Throwable>();
    Throwable thrown =
        catchThrowable(
            () ->
                job.runWithoutFinalBarrier(
                    world -> {
                      Request receive = world.ireceive(Buffer.empty(), 1, 0);
                      signal(world, 1);
                      seenByPeer.set(catchThrowable(receive::await));
                      world.barrier();
                    },
                    world -> {
                      awaitSignal(world, 0);
                      throw mistake;
                    }));
    assertThat(thrown).as("the first failure, not those that it caused").isSameAs(mistake);
    assertThat(seenByPeer.get())
        .isInstanceOfSatisfying(
            PeerFailedException.class, failure -> assertThat(failure.rank()).isEqualTo(1))
        .hasMessageContaining("the solver diverged");
  }

  @OnEveryVariant
  void closingEndsPendingRequestsAndRefusesNewOnes(Job job) {
    job.runWithoutFinalBarrier(
        world -> {
          Request pending = world.ireceive(Buffer.empty(), 0, 0);
          world.close();
          world.close();
          assertThatThrownBy(pending::await).isInstanceOf(ParleyException.class);
          assertThatIllegalStateException().isThrownBy(() -> world.send(Buffer.empty(), 0, 0));
          assertThatIllegalStateException().isThrownBy(() -> world.ireceive(Buffer.empty(), 0, 0));
          assertThatIllegalStateException().isThrownBy(() -> world.tryProbe(0, 0));
          assertThatIllegalStateException().isThrownBy(world::barrier);
        });
  }

  @OnEveryVariant
  @EnabledOnOs(OS.LINUX)
  void aJobLeavesNoFileBehindEvenIfItFails(Job job) throws IOException {
    for (boolean fails : new boolean[] {false, true}) {
      Set<Path> before = sharedMappings();
      Set<Path> used = ConcurrentHashMap.newKeySet();
      Throwable thrown =
          catchThrowable(
              () ->
                  job.run(
                      2,
                      world -> {
                        world.barrier();
                        used.addAll(sharedMappings());
                        world.barrier();
                        if (fails && world.rank() == 1) {
                          throw new ArithmeticException();
                        }
                      }));
      assertThat(thrown != null).as("failed, with %s", thrown).isEqualTo(fails);
      used.removeAll(before);
      assertThat(used.isEmpty()).as("mapped no file").isEqualTo(job.has("link", "auto"));
      // Anonymous shared memory has no directory; the last check shows that it is gone too.
      assertThat(used)
          .filteredOn(file -> !file.startsWith("/memfd:parley"))
          .allSatisfy(file -> assertThat(jobDirectoryOf(file)).doesNotExist());
      assertThat(sharedMappings()).isSubsetOf(before);
    }
  }

  private static void assertFailsNaming(int rank, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(ParleyException.class)
        .hasMessageContaining("rank " + rank);
  }

  /** Asks the kernel, since a directory listing would also show the files of other processes. */
  private static Set<Path> sharedMappings() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .map(line -> line.split("\\s+", -1))
        .filter(fields -> fields[1].endsWith("s") && fields.length > 5 && fields[5].startsWith("/"))
        .map(fields -> Path.of(fields[5]))
        .collect(Collectors.toSet());
  }

  private static Path jobDirectoryOf(Path file) {
    Path directory = file;
    while (!directory.getFileName().toString().startsWith("parley")) {
      directory = directory.getParent();
    }
    return directory;
  }
}
