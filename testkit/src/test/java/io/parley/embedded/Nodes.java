package io.parley.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import io.parley.Communicator;
import io.parley.Parley;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.MemberStatus;
import org.assertj.core.api.AbstractThrowableAssert;

/** A cluster of actor systems in this JVM, on the loopback interface. */
final class Nodes implements AutoCloseable {
  private static final long PATIENCE_S = 25;
  private static final AtomicInteger NAMES = new AtomicInteger();

  /** Quick gossip, but the default failure detector and no downing provider. */
  private static final String CLUSTER =
      """
      pekko.actor.provider = cluster
      pekko.remote.artery.canonical { hostname = 127.0.0.1, port = 0 }
      pekko.loglevel = ERROR
      pekko.actor.serialization-bindings { "io.parley.embedded.Nodes$Cbor" = jackson-cbor }
      pekko.actor.serialization-bindings { "io.parley.embedded.Nodes$Json" = jackson-json }
      pekko.actor.default-dispatcher.fork-join-executor.minimum-runnable = -1
      pekko.cluster {
        jmx.enabled = off
        gossip-interval = 100ms
        leader-actions-interval = 100ms
        periodic-tasks-initial-delay = 50ms
        retry-unsuccessful-join-after = 1s
        allow-weakly-up-members = 500ms
      }
      """;

  interface Cbor {}

  interface Json {}

  private final List<ActorSystem<Void>> systems = new ArrayList<>();

  Nodes(int count, String settings) throws Exception {
    try {
      for (int i = 0; i < count; i++) {
        add(settings);
      }
    } catch (Exception | AssertionError failure) {
      close();
      throw failure;
    }
  }

  static ActorSystem<Void> system(String settings) {
    return ActorSystem.create(
        Behaviors.empty(),
        "test",
        ConfigFactory.parseString(settings)
            .withFallback(ConfigFactory.parseString(CLUSTER))
            .withFallback(ConfigFactory.load()));
  }

  ActorSystem<Void> add(String settings) throws Exception {
    return add(settings, 0);
  }

  ActorSystem<Void> add(String settings, int seedNode) throws Exception {
    ActorSystem<Void> system = system(settings);
    systems.add(system);
    Cluster cluster = Cluster.get(system);
    cluster.join(Cluster.get(at(seedNode)).selfAddress());
    until("it is up", () -> cluster.selfMember().status().equals(MemberStatus.up()));
    return system;
  }

  ActorSystem<Void> at(int node) {
    return systems.get(node);
  }

  Parley parley(int node) {
    return Parley.get(at(node));
  }

  /** A new group of the first nodes. */
  List<Communicator> group(int size) throws Exception {
    return group(List.copyOf(systems.subList(0, size)));
  }

  static List<Communicator> group(List<ActorSystem<Void>> members) throws Exception {
    String name = "group-" + NAMES.incrementAndGet();
    return all(
        IntStream.range(0, members.size())
            .mapToObj(rank -> Parley.get(members.get(rank)).join(name, members.size(), rank))
            .toList());
  }

  static <T> List<T> all(List<CompletionStage<T>> stages) throws Exception {
    var results = new ArrayList<T>();
    for (CompletionStage<T> stage : stages) {
      results.add(get(stage));
    }
    return results;
  }

  static <T> ActorRef<T> actor(ActorSystem<?> system, Class<T> type, BlockingQueue<T> mailbox) {
    return system.systemActorOf(
        Behaviors.receive(type)
            .onAnyMessage(
                message -> {
                  mailbox.add(message);
                  return Behaviors.same();
                })
            .build(),
        "actor-" + NAMES.incrementAndGet(),
        Props.empty());
  }

  /** An actor at one node, as another sees it. */
  static <T> ActorRef<T> remoteActor(
      ActorSystem<?> home, ActorSystem<?> from, Class<T> type, BlockingQueue<T> mailbox) {
    String path = ActorRefResolver.get(home).toSerializationFormat(actor(home, type, mailbox));
    return ActorRefResolver.get(from).resolveActorRef(path);
  }

  static <T> T next(BlockingQueue<T> mailbox) throws InterruptedException {
    T message = mailbox.poll(PATIENCE_S, TimeUnit.SECONDS);
    assertThat(message).as("the next message").isNotNull();
    return message;
  }

  static String nameOf(ActorSystem<?> system) {
    return Cluster.get(system).selfAddress().toString();
  }

  static <T> T get(CompletionStage<T> stage) throws Exception {
    return stage.toCompletableFuture().get(PATIENCE_S, TimeUnit.SECONDS);
  }

  static AbstractThrowableAssert<?, ?> failureOf(CompletionStage<?> stage) {
    return assertThatThrownBy(() -> get(stage)).isInstanceOf(ExecutionException.class).cause();
  }

  static void until(String goal, Callable<Boolean> reached) throws Exception {
    long start = System.nanoTime();
    while (!reached.call()) {
      if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(PATIENCE_S)) {
        throw new AssertionError("gave up waiting until " + goal);
      }
      Thread.sleep(10);
    }
  }

  /** Noise that depends only on its length. */
  static byte[] bytes(int count) {
    var noise = new byte[count];
    new Random(count).nextBytes(noise);
    return noise;
  }

  static List<Path> directoriesOf(long pid) throws IOException {
    Path shared = Path.of("/dev/shm");
    try (Stream<Path> all =
        Files.list(
            Files.isWritable(shared) ? shared : Path.of(System.getProperty("java.io.tmpdir")))) {
      return all.filter(path -> path.getFileName().toString().startsWith("parley-" + pid + "-"))
          .toList();
    }
  }

  static void stop(ActorSystem<?> system) throws Exception {
    system.terminate();
    get(system.getWhenTerminated());
  }

  @Override
  public void close() throws Exception {
    systems.forEach(ActorSystem::terminate);
    all(systems.stream().map(ActorSystem::getWhenTerminated).toList());
  }
}
