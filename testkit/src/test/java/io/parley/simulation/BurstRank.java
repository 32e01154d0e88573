package io.parley.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.Buffer;
import io.parley.CancelledException;
import io.parley.Communicator;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import io.parley.Request;
import io.parley.RevokedException;
import io.parley.TypeMismatchException;
import io.parley.simulation.Workload.Letter;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plays one rank's part in bursts around a ring: more messages than the credit holds, blocking
 * calls, and sends that are cancelled, refused or robbed of their memory at any moment.
 */
final class BurstRank {
  /** Low enough to be reached on purpose, and above what a burst needs. */
  static final int MAX_REQUESTS = 200;

  private static final int OUTCOMES = 1000;
  private static final byte FAILED = 1;

  private final Communicator world;
  private final long seed;
  private final SplittableRandom random;
  private final int next;
  private final int previous;

  BurstRank(Communicator world, long seed) {
    this.world = world;
    this.seed = seed;
    this.random = new SplittableRandom(seed * 31 + world.rank());
    this.next = (world.rank() + 1) % world.size();
    this.previous = (world.rank() + world.size() - 1) % world.size();
  }

  /** {@code mayLosePeers} also allows leaving messages unreceived, which only such runs forgive. */
  void play(boolean mayLosePeers) {
    try {
      receiveBlocking(letters(world.rank(), 0), letters(previous, 0));
      giveUpSome(letters(world.rank(), 1), letters(previous, 1));
      misuseBuffers();
      reachTheRequestLimit();
      sendToAClosingCommunicator(letters(world.rank(), 2), mayLosePeers);
    } catch (PeerFailedException lost) {
      if (!mayLosePeers) {
        throw lost;
      }
    }
  }

  private void receiveBlocking(List<Letter> outgoing, List<Letter> incoming) {
    List<Request> sends = outgoing.stream().map(letter -> send(world, letter, null)).toList();
    for (Letter letter : random.nextBoolean() ? incoming : incoming.reversed()) {
      WorkloadBuffer into = buffer(letter.bytes(), null);
      world.receive(into.buffer, previous, letter.tag());
      into.assertHolds(letter);
    }
    Request.awaitAll(sends);
    WorkloadBuffer into = buffer(incoming.getFirst().bytes(), null);
    Letter own = outgoing.getFirst();
    world.sendReceive(
        buffer(own.bytes(), null).fill(own).buffer, next, 0, into.buffer, previous, 0);
    into.assertHolds(incoming.getFirst());
  }

  /** Whatever a sender does to a message, it arrives whole if its send succeeds. */
  private void giveUpSome(List<Letter> outgoing, List<Letter> incoming) {
    var sends = new ArrayList<Request>();
    for (Letter letter : outgoing) {
      Arena arena = random.nextInt(6) == 0 ? Arena.ofShared() : null;
      sends.add(send(world, letter, arena));
      if (arena != null) {
        pollBriefly(sends.getLast());
        arena.close();
      } else if (random.nextInt(4) == 0) {
        sends.get(random.nextInt(sends.size())).cancel();
      }
    }
    List<WorkloadBuffer> buffers = incoming.stream().map(l -> buffer(l.bytes(), null)).toList();
    var receives = new ArrayList<Request>();
    for (Letter letter : incoming) {
      receives.add(world.ireceive(buffers.get(letter.tag()).buffer, previous, letter.tag()));
      if (random.nextInt(4) == 0) {
        sends.get(random.nextInt(sends.size())).cancel();
      }
    }
    var own = new byte[sends.size()];
    for (int i = 0; i < own.length; i++) {
      own[i] = succeeds(sends.get(i)) ? 0 : FAILED;
    }
    var theirs = new byte[incoming.size()];
    world.sendReceive(Buffer.of(own), next, OUTCOMES, Buffer.of(theirs), previous, OUTCOMES);
    for (int i = 0; i < theirs.length; i++) {
      if (theirs[i] == FAILED) {
        receives.get(i).cancel();
        assertThat(succeeds(receives.get(i))).as("a receive whose send failed").isFalse();
      } else {
        receives.get(i).await();
        buffers.get(i).assertHolds(incoming.get(i));
      }
    }
  }

  private void misuseBuffers() {
    Buffer freed;
    try (Arena arena = Arena.ofShared()) {
      freed = Buffer.of(arena.allocate(8));
    }
    Request fromFreed = world.isend(freed, world.rank(), OUTCOMES + 2);
    // With no credit, only a receive makes it read the buffer.
    Request unmet = world.ireceive(Buffer.of(new byte[8]), world.rank(), OUTCOMES + 2);
    assertThat(succeeds(fromFreed)).isFalse();
    unmet.cancel();
    assertThat(succeeds(unmet)).isFalse();

    Request ints = world.isend(Buffer.of(new int[2]), next, OUTCOMES + 3);
    Throwable failure =
        catchThrowable(() -> world.receive(Buffer.of(new long[1]), previous, OUTCOMES + 3));
    if (failure instanceof PeerFailedException lost) {
      throw lost;
    }
    assertThat(failure).isInstanceOf(TypeMismatchException.class);
    ints.await();
  }

  private void reachTheRequestLimit() {
    List<Request> open =
        Stream.generate(() -> world.ireceive(Buffer.empty(), world.rank(), OUTCOMES + 1))
            .limit(random.nextInt(8) == 0 ? MAX_REQUESTS : 0)
            .toList();
    if (!open.isEmpty()) {
      Throwable refusal = catchThrowable(() -> world.send(Buffer.empty(), world.rank(), 0));
      // A rank that a broken link has evicted fails for that reason first.
      if (refusal instanceof PeerFailedException lost) {
        throw lost;
      }
      assertThat(refusal).hasMessageContaining("parley.max-requests");
      open.forEach(Request::cancel);
    }
  }

  /** Every send ends, though its receiver closes or revokes the communicator. */
  private void sendToAClosingCommunicator(List<Letter> outgoing, boolean closes) {
    Communicator team = world.duplicate();
    List<Request> sends = outgoing.stream().map(letter -> send(team, letter, null)).toList();
    pollBriefly(sends.getLast());
    if (closes) {
      team.close();
    } else {
      team.revoke();
    }
    for (Request send : sends) {
      Throwable failure = catchThrowable(send::await);
      if (failure != null) {
        assertThat(failure)
            .isInstanceOf(closes ? PeerFailedException.class : RevokedException.class);
      }
    }
  }

  private void pollBriefly(Request request) {
    for (int polls = random.nextInt(12); polls > 0 && !request.isDone(); ) {
      polls--;
    }
  }

  private static boolean succeeds(Request request) {
    try {
      request.await();
      return true;
    } catch (CancelledException _) {
      return false;
    } catch (PeerFailedException lost) {
      throw lost;
    } catch (ParleyException failure) {
      assertThat(failure).hasMessageFindingMatch("arena was closed|registration has ended");
      return false;
    }
  }

  /** What a rank sends in a round. The tag is a letter's index. */
  private List<Letter> letters(int from, int round) {
    var shared = new SplittableRandom((seed * 31 + from) * 31 + round);
    int most = 1 << shared.nextInt(3, 14);
    return IntStream.range(0, 1 + shared.nextInt(shared.nextInt(8) == 0 ? 95 : 12))
        .mapToObj(
            tag ->
                new Letter(
                    shared.nextInt(),
                    from,
                    (from + 1) % world.size(),
                    tag,
                    shared.nextInt(most),
                    shared.nextInt(12) == 0))
        .toList();
  }

  private Request send(Communicator team, Letter letter, Arena arena) {
    Buffer data = buffer(letter.bytes(), arena).fill(letter).buffer;
    return letter.synchronous()
        ? team.isendSync(data, next, letter.tag())
        : team.isend(data, next, letter.tag());
  }

  private WorkloadBuffer buffer(int bytes, Arena arena) {
    return new WorkloadBuffer(
        bytes, arena == null && random.nextBoolean() ? Arena.ofAuto() : arena, random);
  }
}
