package io.parley.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Status;

/** The small exchanges and checks that most tests are made of. */
final class Talk {
  private static final int SIGNAL_TAG = Integer.MAX_VALUE;

  private Talk() {}

  /** Once the peer has this signal, it has also seen the envelope of every earlier send. */
  static void signal(Communicator world, int to) {
    world.send(Buffer.empty(), to, SIGNAL_TAG);
  }

  static void awaitSignal(Communicator world, int from) {
    world.receive(Buffer.empty(), from, SIGNAL_TAG);
  }

  static void sendInt(Communicator world, int value, int to, int tag) {
    world.send(Buffer.of(new int[] {value}), to, tag);
  }

  static int receiveInt(Communicator world, int from, int tag) {
    int[] value = {-1};
    assertThat(world.receive(Buffer.of(value), from, tag).count()).isEqualTo(1);
    return value[0];
  }

  static long counter(Communicator world, String name) {
    return world.counters().get(name);
  }

  static void assertStatus(Status status, int source, int tag, long count) {
    assertThat(status.source()).as("source").isEqualTo(source);
    assertThat(status.tag()).as("tag").isEqualTo(tag);
    assertThat(status.count()).as("count").isEqualTo(count);
  }
}
