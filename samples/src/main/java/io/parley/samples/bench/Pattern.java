package io.parley.samples.bench;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Request;
import java.util.Arrays;
import java.util.Locale;

/** What is timed. Latency and bandwidth are between the first rank and the last. */
enum Pattern {
  /** Half a round trip of blocking sends and receives. */
  LATENCY,

  /** A window of non-blocking sends, each from memory of its own, and one answer. */
  BANDWIDTH,

  /** A sum of doubles over all ranks. */
  ALLREDUCE;

  /** The largest message, and the most memory that a window takes. */
  static final int POOL_BYTES = 64 << 20;

  private static final int MAX_WINDOW = 64;

  /** How many messages, one after the other, make a step. */
  int messages(int bytes) {
    return switch (this) {
      case LATENCY -> 2;
      case BANDWIDTH -> Math.min(MAX_WINDOW, POOL_BYTES / bytes);
      case ALLREDUCE -> 1;
    };
  }

  /** This rank's part in one step. The pools hold doubles. */
  Runnable step(Communicator world, Buffer out, Buffer in, int bytes) {
    int count = bytes / Double.BYTES;
    Buffer data = out.slice(0, count);
    Buffer into = in.slice(0, count);
    int last = world.size() - 1;
    if (this == ALLREDUCE) {
      return () -> world.allReduce(data, into, Op.SUM);
    } else if (world.rank() != 0 && world.rank() != last) {
      return () -> {};
    }
    return this == LATENCY
        ? pingPong(world, data, into, last - world.rank())
        : window(world, world.rank() == 0 ? out : in, count, last - world.rank());
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static Runnable pingPong(Communicator world, Buffer data, Buffer into, int peer) {
    return () -> {
      if (world.rank() == 0) {
        world.send(data, peer, 0);
        world.receive(into, peer, 0);
      } else {
        world.receive(into, peer, 0);
        world.send(data, peer, 0);
      }
    };
  }

  private Runnable window(Communicator world, Buffer pool, int count, int peer) {
    var buffers = new Buffer[messages(count * Double.BYTES)];
    Arrays.setAll(buffers, i -> pool.slice((long) i * count, count));
    var requests = new Request[buffers.length];
    return () -> {
      for (int i = 0; i < buffers.length; i++) {
        requests[i] =
            world.rank() == 0
                ? world.isend(buffers[i], peer, 0)
                : world.ireceive(buffers[i], peer, 0);
      }
      for (Request request : requests) {
        request.await();
      }
      if (world.rank() == 0) {
        world.receive(Buffer.empty(), peer, 1);
      } else {
        world.send(Buffer.empty(), peer, 1);
      }
    };
  }
}
