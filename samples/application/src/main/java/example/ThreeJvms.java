package example;

import com.typesafe.config.ConfigFactory;
import io.parley.Buffer;
import io.parley.BulkRef;
import io.parley.Offer;
import io.parley.Parley;
import io.parley.StreamRef;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.sharding.typed.javadsl.ClusterSharding;
import org.apache.pekko.cluster.sharding.typed.javadsl.Entity;
import org.apache.pekko.cluster.sharding.typed.javadsl.EntityRef;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;
import org.apache.pekko.japi.function.Function;
import org.apache.pekko.stream.javadsl.FileIO;

/**
 * A client and two JVMs with sharded entities, each with a heap of 512 MB. The argument is the size
 * of a file to move, in MB: {@code java -Xmx512m -cp application.jar example.ThreeJvms 3000}.
 */
public final class ThreeJvms {
  private static final int MB = 1_000_000;
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration BRIEF = Duration.ofMillis(1);

  private final Parley parley;
  private final EntityRef<Document.Command> document;

  private ThreeJvms(ActorSystem<?> system) {
    this.parley = Parley.get(system);
    this.document = ClusterSharding.get(system).entityRefFor(Document.TYPE, "report");
  }

  public static void main(String[] args) throws Exception {
    ActorSystem<?> system = start("client", null);
    Path directory = Files.createTempDirectory("documents");
    var workers = new ArrayList<Process>();
    try {
      workers.add(launchWorker(system.address()));
      workers.add(launchWorker(system.address()));
      var client = new ThreeJvms(system);
      client.storeAndLoad();
      client.moveFile(directory, args.length == 0 ? 100 : Integer.parseInt(args[0]));
      client.timeOutAsks();
    } finally {
      for (Process worker : workers) {
        worker.destroy();
        worker.waitFor();
      }
      system.terminate();
      Files.deleteIfExists(directory.resolve("original"));
      Files.deleteIfExists(directory.resolve("copy"));
      Files.delete(directory);
    }
  }

  /** A JVM that holds entities, until its parent ends. */
  public static final class Worker {
    private Worker() {}

    public static void main(String[] args) throws IOException {
      ActorSystem<?> system = start("worker", AddressFromURIString.parse(args[0]));
      System.in.transferTo(OutputStream.nullOutputStream());
      system.terminate();
    }
  }

  private void storeAndLoad() {
    var content = new byte[50 * MB];
    new SplittableRandom(1).nextBytes(content);
    BulkRef ref = parley.offerOnce(Buffer.of(content), PATIENCE);
    expectSuccess(replyTo -> new Document.Store(ref, replyTo));
    Document.Content loaded = await(document.ask(Document.Load::new, PATIENCE));
    IO.println("a 50 MB command and reply: " + verdict(Arrays.equals(loaded.bytes(), content)));
  }

  private void moveFile(Path directory, int megabytes) throws IOException {
    Path original = directory.resolve("original");
    Path copy = directory.resolve("copy");
    try (OutputStream out = Files.newOutputStream(original)) {
      var random = new SplittableRandom(2);
      var block = new byte[MB];
      for (int i = 0; i < megabytes; i++) {
        random.nextBytes(block);
        out.write(block);
      }
    }
    try (Offer offer = parley.offer(original)) {
      expectSuccess(replyTo -> new Document.Save(offer.ref(), copy.toString(), replyTo));
    }
    IO.println("a file of " + megabytes + " MB: " + verdict(Files.mismatch(original, copy) < 0));
    Files.delete(copy);
    StreamRef upload = parley.offer(FileIO.fromPath(original, MB));
    expectSuccess(replyTo -> new Document.Upload(upload, copy.toString(), replyTo));
    IO.println("the same as an upload: " + verdict(Files.mismatch(original, copy) < 0));
  }

  /** Replies of 50 MB find nobody waiting, and offers of 2 MB find nobody fetching. */
  private void timeOutAsks() throws InterruptedException {
    List<Long> before = heaps();
    for (int i = 0; i < 100; i++) {
      BulkRef _ = parley.offerOnce(Buffer.of(new byte[2 * MB]), BRIEF);
      await(document.ask(Document.Load::new, BRIEF).handle((_, _) -> true));
    }
    List<Long> after = heaps();
    for (int tries = 0; tries < 60 && hasGrown(before, after); tries++) {
      Thread.sleep(500);
      after = heaps();
    }
    IO.println(
        "100 asks that timed out: %s; the client's and the entity's heaps were %s MB, and are %s"
            .formatted(verdict(!hasGrown(before, after)), before, after));
  }

  private static boolean hasGrown(List<Long> before, List<Long> after) {
    return after.getFirst() > before.getFirst() + 5 || after.getLast() > before.getLast() + 5;
  }

  private List<Long> heaps() {
    long entity = await(document.ask(Document.MeasureHeap::new, PATIENCE));
    return List.of(Document.usedHeap() / MB, entity / MB);
  }

  private void expectSuccess(Function<ActorRef<Document.Outcome>, Document.Command> command) {
    String problem = await(document.ask(command, PATIENCE)).problem();
    if (!problem.isEmpty()) {
      throw new IllegalStateException(problem);
    }
  }

  private static String verdict(boolean good) {
    return good ? "ok" : "FAILED";
  }

  private static <T> T await(CompletionStage<T> stage) {
    return stage.toCompletableFuture().join();
  }

  /** With no seed, it begins a cluster. */
  private static ActorSystem<?> start(String role, Address seed) {
    ActorSystem<?> system =
        ActorSystem.create(
            Behaviors.empty(),
            "example",
            ConfigFactory.parseString("pekko.cluster.roles = [" + role + "]")
                .withFallback(ConfigFactory.load()));
    Cluster.get(system).manager().tell(Join.create(seed == null ? system.address() : seed));
    ClusterSharding.get(system)
        .init(Entity.of(Document.TYPE, _ -> Document.create()).withRole("worker"));
    return system;
  }

  private static Process launchWorker(Address seed) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx512m",
            "-cp",
            System.getProperty("java.class.path"),
            Worker.class.getName(),
            seed.toString())
        .redirectOutput(ProcessBuilder.Redirect.INHERIT)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }
}
