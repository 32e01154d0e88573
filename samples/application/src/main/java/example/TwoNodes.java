package example;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.parley.Communicator;
import io.parley.Parley;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;

/** A Pekko cluster of two nodes in this JVM, which form a group. */
final class TwoNodes {
  private static final long PATIENCE_S = 30;

  private TwoNodes() {}

  /** Runs a program on each node, and returns what each rank computed. */
  static <T> List<T> run(Function<Communicator, T> program) throws Exception {
    List<ActorSystem<Void>> nodes = List.of(newNode(), newNode());
    try {
      Address seed = Cluster.get(nodes.getFirst()).selfMember().address();
      CompletableFuture<T> first = start(nodes.getFirst(), seed, program);
      CompletableFuture<T> second = start(nodes.getLast(), seed, program);
      return List.of(first.get(PATIENCE_S, SECONDS), second.get(PATIENCE_S, SECONDS));
    } finally {
      nodes.forEach(ActorSystem::terminate);
      for (ActorSystem<Void> node : nodes) {
        node.getWhenTerminated().toCompletableFuture().get(PATIENCE_S, SECONDS);
      }
    }
  }

  private static ActorSystem<Void> newNode() {
    return ActorSystem.create(Behaviors.empty(), "example");
  }

  /** The program blocks, so it gets a thread of its own. */
  private static <T> CompletableFuture<T> start(
      ActorSystem<?> node, Address seed, Function<Communicator, T> program) {
    Cluster.get(node).manager().tell(Join.create(seed));
    return Parley.get(node)
        .join("example", 2)
        .thenApplyAsync(
            group -> {
              try (group) {
                return program.apply(group);
              }
            },
            Thread.ofPlatform().daemon()::start)
        .toCompletableFuture();
  }
}
