package io.parley.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.Buffer;
import io.parley.CancelledException;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import io.parley.Request;
import io.parley.Status;
import io.parley.TruncatedException;
import io.parley.simulation.Workload.Letter;
import io.parley.simulation.Workload.Phase;
import io.parley.simulation.Workload.Posting;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Plays one rank's part in a workload, and checks what it receives against the model. */
final class WorkloadRank {
  /** Which failures the run has asked for. */
  enum Trouble {
    NONE,
    TRANSFERS,
    PEERS
  }

  private record Pending(Posting posting, WorkloadBuffer into, Request request, boolean closed) {}

  private final Communicator world;
  private final Trouble trouble;
  private final boolean closesEarly;
  private final SplittableRandom random;
  private final MatchingModel model = new MatchingModel();

  WorkloadRank(Communicator world, Trouble trouble, boolean closesEarly, long seed) {
    this.closesEarly = closesEarly;
    this.world = world;
    this.trouble = trouble;
    this.random = new SplittableRandom(seed * 31 + world.rank());
  }

  void play(Workload workload) {
    try {
      for (Phase phase : workload.phases()) {
        exchange(phase);
        if (phase.collective() && trouble == Trouble.TRANSFERS) {
          // The next phase needs this fence, and a barrier has no transfer that could fail.
          world.barrier();
        } else if (phase.collective()) {
          assertThat(world.allReduce(1L << world.rank(), Op.SUM))
              .isEqualTo((1L << world.size()) - 1);
        }
        if (phase.recalled() != null && trouble == Trouble.NONE) {
          recall(phase.recalled());
        }
      }
      if (trouble == Trouble.TRANSFERS) {
        sumDespiteFailures();
      }
    } catch (PeerFailedException lost) {
      if (trouble != Trouble.PEERS) {
        throw lost;
      }
    }
  }

  /** Each rank gets the right sums, or hears of the transfer that failed. */
  private void sumDespiteFailures() {
    var values = new long[1000];
    Arrays.fill(values, 1L << world.rank());
    try {
      world.allReduce(Buffer.of(values), Op.SUM);
      assertThat(values).containsOnly((1L << world.size()) - 1);
    } catch (PeerFailedException closed) {
      // A rank that has heard of the failure can close before this one hears of it.
      if (!closesEarly) {
        throw closed;
      }
    } catch (ParleyException failure) {
      allow(failure);
    }
  }

  private void exchange(Phase phase) {
    phase.letters().stream().filter(letter -> letter.to() == world.rank()).forEach(model::sent);
    var letters =
        new ArrayDeque<>(
            phase.letters().stream().filter(letter -> letter.from() == world.rank()).toList());
    var postings = new ArrayDeque<>(phase.postings().get(world.rank()));
    var requests = new ArrayList<Request>();
    var receives = new ArrayList<Pending>();
    while (!letters.isEmpty() || !postings.isEmpty()) {
      if (postings.isEmpty() || (!letters.isEmpty() && random.nextBoolean())) {
        requests.add(send(letters.remove()));
      } else {
        receives.add(post(postings.remove(), letters.isEmpty()));
        requests.add(receives.getLast().request);
      }
    }
    requests.stream().filter(_ -> random.nextInt(4) == 0).forEach(this::awaitBriefly);
    try {
      Request.awaitAll(requests);
    } catch (ParleyException first) {
      Stream.concat(Stream.of(first), Stream.of(first.getSuppressed()))
          .filter(failure -> !failure.toString().endsWith("more failed, and are not shown"))
          .map(ParleyException.class::cast)
          .forEach(this::allow);
    }
    receives.forEach(this::check);
  }

  /** A stall can make this time out, which must leave the request as it was. */
  private void awaitBriefly(Request request) {
    try {
      request.await(Duration.ofSeconds(1 + random.nextInt(100)));
    } catch (ParleyException _) {
      // A failure is judged when the request is awaited again.
    }
  }

  private Request send(Letter letter) {
    Buffer data = buffer(letter.bytes()).fill(letter).buffer;
    return letter.synchronous()
        ? world.isendSync(data, letter.to(), letter.tag())
        : world.isend(data, letter.to(), letter.tag());
  }

  private Pending post(Posting posting, boolean mayBlock) {
    if (trouble == Trouble.TRANSFERS && random.nextInt(8) == 0) {
      try (Arena arena = Arena.ofShared()) {
        var into = new WorkloadBuffer(posting.capacity(), arena, random);
        Request request = world.ireceive(into.buffer, posting.source(), posting.tag());
        for (int polls = random.nextInt(8); polls > 0 && !request.isDone(); ) {
          polls--;
        }
        return new Pending(posting, into, request, true);
      }
    }
    WorkloadBuffer into = buffer(posting.capacity());
    if (mayBlock && trouble == Trouble.NONE && random.nextInt(4) == 0) {
      if (random.nextBoolean()) {
        return new Pending(
            posting,
            into,
            world.awaitMessage(posting.source(), posting.tag()).ireceive(into.buffer),
            false);
      }
      world.probe(posting.source(), posting.tag());
    }
    return new Pending(
        posting, into, world.ireceive(into.buffer, posting.source(), posting.tag()), false);
  }

  private void check(Pending pending) {
    Status status;
    boolean truncated = false;
    try {
      status = pending.request.await();
    } catch (TruncatedException truncation) {
      status = truncation.status();
      truncated = true;
    } catch (ParleyException failure) {
      allow(failure);
      model.take(pending.posting.source(), pending.posting.tag());
      return;
    }
    assertThat(pending.posting.source()).isIn(status.source(), Communicator.ANY_SOURCE);
    Letter letter = model.take(status.source(), pending.posting.tag());
    assertThat(List.of(status.tag(), (int) status.bytes(), truncated))
        .as("%s for %s", letter, pending.posting)
        .isEqualTo(
            List.of(
                letter.tag(),
                Math.min(letter.bytes(), pending.posting.capacity()),
                letter.bytes() > pending.posting.capacity()));
    if (!pending.closed) {
      pending.into.assertHolds(letter);
    }
  }

  /**
   * A send is cancelled while its receive may or may not be posted; both sides must agree on its
   * fate.
   */
  private void recall(Letter letter) {
    var cancelled = new byte[1];
    if (world.rank() == letter.from()) {
      Request send = send(letter);
      boolean doneBefore = random.nextBoolean() && send.isDone();
      assertThat(send.cancel() && doneBefore).isFalse();
      try {
        send.await();
      } catch (CancelledException _) {
        cancelled[0] = 1;
      }
      world.send(Buffer.of(cancelled), letter.to(), letter.tag() + 1);
    } else if (world.rank() == letter.to()) {
      WorkloadBuffer into = buffer(letter.bytes());
      Request receive = world.ireceive(into.buffer, letter.from(), letter.tag());
      world.receive(Buffer.of(cancelled), letter.from(), letter.tag() + 1);
      if (cancelled[0] == 1) {
        assertThat(receive.cancel() || (closesEarly && hasLostItsSender(receive))).isTrue();
      } else {
        receive.await();
        into.assertHolds(letter);
      }
    }
  }

  private static boolean hasLostItsSender(Request receive) {
    return catchThrowable(receive::await) instanceof PeerFailedException;
  }

  private WorkloadBuffer buffer(int bytes) {
    return new WorkloadBuffer(bytes, random.nextInt(3) == 0 ? Arena.ofAuto() : null, random);
  }

  private void allow(ParleyException failure) {
    boolean askedFor =
        trouble == Trouble.TRANSFERS
            && failure
                .getMessage()
                .matches(
                    ".*(simulation failed transfer|arena was closed|registration has ended).*");
    // A receive can fail at a message's first piece, and its rank close before the last has left.
    boolean outrun =
        trouble == Trouble.TRANSFERS
            && closesEarly
            && failure.getMessage().matches("send to .* has closed its communicator");
    if (!askedFor && !outrun && !(failure instanceof TruncatedException)) {
      throw failure;
    }
  }
}
