package io.parley.embedded;

import static io.parley.embedded.Nodes.bytes;
import static io.parley.embedded.Nodes.get;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.Buffer;
import io.parley.BulkRef;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.Status;
import io.parley.Streams;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/** A cluster member in a JVM of its own. Each line of input is a numbered command. */
public final class NodeMain {
  static final String ANSWER = "answer ";
  private static final long STRIDE = 4096;

  /**
   * A larger offer repeats one block, as fresh pages are slow. No power of two, to show wrapping.
   */
  private static final long BLOCK = 48 << 20;

  private final ActorSystem<Void> system;
  private final Cluster cluster;
  private final Parley parley;
  private final Map<String, Communicator> groups = new ConcurrentHashMap<>();
  private final BlockingQueue<ClusterEvent.UnreachableMember> alarms = new LinkedBlockingQueue<>();
  private final AtomicLong pings = new AtomicLong();
  private final ActorRef<String> pinger;
  private volatile ActorRef<String> partner;

  private NodeMain(String settings) {
    system = Nodes.system(settings);
    cluster = Cluster.get(system);
    parley = Parley.get(system);
    cluster.subscribe(
        Adapter.toClassic(Nodes.actor(system, ClusterEvent.UnreachableMember.class, alarms)),
        ClusterEvent.initialStateAsEvents(),
        ClusterEvent.UnreachableMember.class);
    pinger =
        system.systemActorOf(
            Behaviors.<String>receiveMessage(
                ping -> {
                  pings.incrementAndGet();
                  ActorRef<String> other = partner;
                  if (other != null) {
                    other.tell(ping);
                  }
                  return Behaviors.same();
                }),
            "pinger",
            Props.empty());
  }

  public static void main(String[] args) throws Exception {
    var node = new NodeMain(args[0]);
    var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] words = line.split(" ", -1);
      CompletionStage<?> _ =
          node.obey(words[1], Arrays.copyOfRange(words, 2, words.length))
              .whenComplete(
                  (value, failure) ->
                      System.out.println(
                          ANSWER
                              + words[0]
                              + " "
                              + (failure == null
                                  ? value
                                  : "!"
                                      + (failure instanceof ParleyException
                                          ? failure
                                          : failure.getCause()))));
    }
    node.cluster.leave(node.cluster.selfAddress());
    get(node.system.getWhenTerminated());
  }

  private CompletionStage<?> obey(String command, String[] args) {
    return switch (command) {
      case "enter" -> {
        cluster.join(
            args.length == 0 ? cluster.selfAddress() : AddressFromURIString.parse(args[0]));
        yield now(cluster.selfAddress());
      }
      case "status" -> now(cluster.selfMember().status());
      case "unreachable" -> now(cluster.state().getUnreachable().size());
      case "alarms" -> now(alarms.size());
      case "pings" -> now(pings.get());
      case "partner" -> {
        partner =
            args.length == 0
                ? null
                : ActorRefResolver.get(system).resolveActorRef(args[0] + "/system/pinger");
        pinger.tell("ping");
        yield now("done");
      }
      case "join" ->
          parley
              .join(args[0], Integer.parseInt(args[1]), Integer.parseInt(args[2]))
              .thenApply(
                  group -> {
                    groups.put(args[0], group);
                    return group.rank();
                  });
      case "send" ->
          groups
              .get(args[0])
              .isend(Buffer.of(bytes(Integer.parseInt(args[2]))), Integer.parseInt(args[1]), 0)
              .toCompletionStage()
              .thenApply(Status::bytes);
      case "receive" -> {
        var into = new byte[Integer.parseInt(args[2])];
        yield groups
            .get(args[0])
            .ireceive(Buffer.of(into), Integer.parseInt(args[1]), 0)
            .toCompletionStage()
            .thenApply(_ -> Arrays.equals(into, bytes(into.length)) ? "intact" : "damaged");
      }
      case "count" -> {
        long[] one = {1};
        yield groups
            .get(args[0])
            .iallReduce(Buffer.of(one), Op.SUM)
            .toCompletionStage()
            .thenApply(_ -> one[0]);
      }
      case "read" ->
          Streams.source(groups.get(args[0]), Integer.parseInt(args[1]), 0)
              .runWith(Sink.ignore(), system)
              .thenApply(done -> done);
      case "write" ->
          Source.<ByteString>never()
              .runWith(Streams.sink(groups.get(args[0]), Integer.parseInt(args[1]), 0), system)
              .thenApply(done -> done);
      case "offer" -> {
        long total = Long.parseLong(args[0]);
        MemorySegment data = Arena.global().allocate(Math.min(total, BLOCK), Long.BYTES);
        for (long at = 0; at < data.byteSize(); at += STRIDE) {
          data.set(JAVA_LONG, at, ~at);
        }
        var blocks = new Buffer[(int) (total / data.byteSize())];
        Arrays.fill(blocks, Buffer.of(data));
        yield now(parley.offer(Buffer.concat(blocks)).ref().encode());
      }
      case "fetch" -> {
        BulkRef ref = BulkRef.decode(args[0]);
        MemorySegment into = Arena.global().allocate(ref.bytes(), Long.BYTES);
        long before = pings.get();
        yield parley
            .fetch(ref, Buffer.of(into))
            .thenApply(
                _ -> {
                  long during = pings.get() - before;
                  return (isMarked(into) ? "intact" : "damaged")
                      + (during > 10 ? " amid pings" : "");
                });
      }
      default -> throw new IllegalArgumentException(command);
    };
  }

  private static boolean isMarked(MemorySegment data) {
    for (long at = 0; at < data.byteSize(); at += STRIDE) {
      if (data.get(JAVA_LONG, at) != ~(at % BLOCK)) {
        return false;
      }
    }
    return true;
  }

  private static CompletionStage<?> now(Object value) {
    return CompletableFuture.completedFuture(value);
  }
}
