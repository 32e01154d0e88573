package io.parley.internal.rdma.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.remote.Transfer;
import java.util.stream.Stream;

/** What became of a transfer of a whole buffer. */
final class Outcome {
  private final Transfer transfer = new Transfer((_, problem) -> end(problem));
  boolean ended;
  String problem;

  private Outcome(RegisteredBuffer local, long key) {
    transfer.key = key;
    transfer.local = local.memory();
    transfer.registration = local.registration();
  }

  static Outcome ofGet(RemotePeer peer, RegisteredBuffer local, long key)
      throws RemoteMemoryException {
    var outcome = new Outcome(local, key);
    peer.get(outcome.transfer);
    return outcome;
  }

  static Outcome ofPut(RemotePeer peer, RegisteredBuffer local, long key)
      throws RemoteMemoryException {
    var outcome = new Outcome(local, key);
    peer.put(outcome.transfer);
    return outcome;
  }

  /** Polls until it has ended, and returns its problem, or null. */
  String await(RemoteMemory... ends) {
    long start = System.nanoTime();
    while (!ended) {
      assertThat(System.nanoTime() - start).as("time waited").isLessThan(20_000_000_000L);
      Stream.of(ends).forEach(RemoteMemory::poll);
    }
    return problem;
  }

  private void end(String why) {
    assertThat(ended).as("completed before").isFalse();
    ended = true;
    problem = why;
  }
}
