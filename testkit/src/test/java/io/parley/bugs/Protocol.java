package io.parley.bugs;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.Request;
import io.parley.Status;
import io.parley.testkit.Scenario;
import java.time.Duration;
import java.util.Optional;

/** A small protocol, with or without one planted bug. Its messages are each one int. */
abstract class Protocol implements Scenario {
  final boolean buggy;

  Protocol(boolean buggy) {
    this.buggy = buggy;
  }

  @Override
  public void check() {}

  record Word(int source, int tag, int value) {}

  static void send(Communicator world, int value, int to, int tag) {
    world.send(Buffer.of(new int[] {value}), to, tag);
  }

  /** Does not wait, so that a peer which has stopped listening holds nobody up. */
  static void post(Communicator world, int value, int to, int tag) {
    world.isend(Buffer.of(new int[] {value}), to, tag);
  }

  static Word receive(Communicator world, int from, int tag) {
    int[] value = {0};
    Status status = world.receive(Buffer.of(value), from, tag);
    return new Word(status.source(), status.tag(), value[0]);
  }

  /** Empty at the limit. */
  static Optional<Word> receiveWithin(Communicator world, int from, int tag, Duration limit) {
    int[] value = {0};
    Request request = world.ireceive(Buffer.of(value), from, tag);
    try {
      request.await(limit);
    } catch (DeadlineException _) {
      if (request.cancel()) {
        return Optional.empty();
      }
    }
    Status status = request.await();
    return Optional.of(new Word(status.source(), status.tag(), value[0]));
  }
}
