package io.parley.samples.bulk;

import io.parley.samples.nodes.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * Times small messages to the other JVM and back. It never waits for one, so a stall counts fully.
 */
final class Pinger {
  sealed interface Command {}

  record Tick() implements Command {}

  /** Asks for the round trips, in nanoseconds, of the pings sent in this period. */
  record Collect(long fromNs, long toNs, CompletableFuture<List<Long>> trips) implements Command {}

  record Ping(long sentNs, ActorRef<Command> replyTo) implements Wire {}

  record Pong(long sentNs) implements Command, Wire {}

  private record Trip(long sentNs, long tookNs) {}

  private Pinger() {}

  static Behavior<Ping> echo() {
    return Behaviors.receiveMessage(
        ping -> {
          ping.replyTo().tell(new Pong(ping.sentNs()));
          return Behaviors.same();
        });
  }

  static Behavior<Command> create(ActorRef<Ping> echo) {
    var trips = new ArrayList<Trip>();
    return Behaviors.receive(
        (context, command) -> {
          switch (command) {
            case Tick _ -> echo.tell(new Ping(System.nanoTime(), context.getSelf()));
            case Pong(long sentNs) -> trips.add(new Trip(sentNs, System.nanoTime() - sentNs));
            case Collect(long fromNs, long toNs, var answer) -> {
              answer.complete(
                  trips.stream()
                      .filter(trip -> trip.sentNs() - fromNs >= 0 && toNs - trip.sentNs() >= 0)
                      .map(Trip::tookNs)
                      .toList());
              trips.clear();
            }
          }
          return Behaviors.same();
        });
  }
}
