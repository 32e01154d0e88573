package io.parley.samples.nas;

import io.parley.Communicator;
import io.parley.Op;
import io.parley.Request;
import java.util.function.Supplier;

/** Times a kernel, and the part of it that is spent in Parley's calls, waiting included. */
final class Stopwatch {
  /** The slowest rank's seconds, and the share of all ranks' time that they communicated. */
  record Reading(double seconds, double communicating) {}

  private final Communicator world;
  private long startNs;
  private long communicatingNs;

  Stopwatch(Communicator world) {
    this.world = world;
  }

  /** A collective. */
  void start() {
    world.barrier();
    communicatingNs = 0;
    startNs = System.nanoTime();
  }

  void communicate(Runnable calls) {
    long beganNs = System.nanoTime();
    calls.run();
    communicatingNs += System.nanoTime() - beganNs;
  }

  Request begin(Supplier<Request> call) {
    long beganNs = System.nanoTime();
    Request request = call.get();
    communicatingNs += System.nanoTime() - beganNs;
    return request;
  }

  /** A collective. */
  Reading stop() {
    long elapsedNs = System.nanoTime() - startNs;
    return new Reading(
        world.allReduce(elapsedNs, Op.MAX) / 1e9,
        (double) world.allReduce(communicatingNs, Op.SUM) / world.allReduce(elapsedNs, Op.SUM));
  }
}
