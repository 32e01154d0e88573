package io.parley.samples.bulk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.samples.bulk.Sender.Carrier;
import io.parley.samples.common.Arguments;
import io.parley.samples.common.WholeNumber;
import io.parley.samples.nodes.Jvms;
import io.parley.samples.nodes.Node;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/**
 * Gives Parley and Artery rounds in turn, so that both meet the same machine, and compares them.
 */
@Command(
    name = "bulk",
    description = "Time large payloads between actors in two JVMs, by Parley and by Artery.",
    footer = "%nExample:%n  parley sample bulk --rounds 3 --in-flight 2")
public final class Bulk {
  static final String CONFIGURATION = "sample-bulk";
  static final String GROUP = "bulk";
  static final int MAX_BYTES = 64 << 20;

  private static final List<Integer> SIZES = List.of(MAX_BYTES, 1 << 20);
  private static final int WARM_UP_ROUNDS = 5;
  private static final Duration PAUSE = Duration.ofMillis(50);
  private static final int PING_PERIOD_MS = 5;
  private static final int LIMIT_SECONDS = 60;

  @Option(
      names = "--memory",
      paramLabel = "KIND",
      description = "Where payloads lie: ${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
  Memory memory = Memory.HEAP;

  @Option(
      names = "--rounds",
      paramLabel = "COUNT",
      converter = UpTo1024.class,
      description = "Timed rounds for each size and carrier (default: ${DEFAULT-VALUE}).")
  int rounds = 7;

  @Option(
      names = "--millis",
      paramLabel = "MS",
      converter = RoundLength.class,
      description = "The least length of a round (default: ${DEFAULT-VALUE}).")
  int millis = 750;

  @Option(
      names = "--in-flight",
      paramLabel = "PAYLOADS",
      converter = UpTo8.class,
      description = "Payloads under way at once (default: ${DEFAULT-VALUE}).")
  int inFlight = 4;

  @Option(
      names = "--chunk",
      paramLabel = "KIB",
      converter = UpTo1024.class,
      description = "The size of Artery's chunks (default: ${DEFAULT-VALUE}).")
  int chunkKib = 256;

  @Option(
      names = "--window",
      paramLabel = "CHUNKS",
      converter = UpTo128.class,
      description = "Artery's unacknowledged chunks (default: ${DEFAULT-VALUE}).")
  int window = 16;

  private final CompletableFuture<Void> receiverLost = new CompletableFuture<>();

  public static void main(String[] args) {
    System.exit(Arguments.parse(new Bulk(), args).run());
  }

  private int run() {
    System.out.printf(
        Locale.ROOT,
        "Sending %s memory between two JVMs, %d at a time; Artery has %d chunks of %d KiB in"
            + " flight%nMedians of %d rounds, after %d to warm up, with a ping every %d ms%n",
        memory,
        inFlight,
        window,
        chunkKib,
        rounds,
        WARM_UP_ROUNDS,
        PING_PERIOD_MS);
    var jvms = new Jvms();
    try (Node node = Node.first(CONFIGURATION);
        jvms;
        // Pekko's scheduler ticks too seldom for the pings.
        ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor()) {
      measure(node, jvms, clock);
      return ExitCode.OK;
    } catch (CompletionException failure) {
      if (!jvms.interrupted()) {
        System.err.println(
            "bulk: "
                + (failure.getCause() instanceof TimeoutException
                    ? "no answer within " + LIMIT_SECONDS + " s"
                    : failure.getMessage()));
      }
      return ExitCode.SOFTWARE;
    }
  }

  private void measure(Node node, Jvms jvms, ScheduledExecutorService clock) {
    Parley parley = Parley.get(node.system());
    var ready = new CompletableFuture<Sender.Ready>();
    var tuning = new Sender.Tuning(inFlight, chunkKib << 10, window);
    ActorRef<Sender.Command> sender = node.spawn(Sender.create(parley, tuning, ready), "sender");
    startReceiver(jvms, ActorRefResolver.get(node.system()).toSerializationFormat(sender));

    var noise = new byte[MAX_BYTES];
    new SplittableRandom(1).nextBytes(noise);
    MemorySegment data = memory.allocate(parley, MAX_BYTES);
    MemorySegment.copy(noise, 0, data, JAVA_BYTE, 0, noise.length);

    Communicator pair = await(parley.join(GROUP, 2, Sender.RANK).toCompletableFuture());
    ActorRef<Pinger.Command> pinger = node.spawn(Pinger.create(await(ready).echo()), "pinger");
    Future<?> _ =
        clock.scheduleAtFixedRate(
            () -> pinger.tell(new Pinger.Tick()), 0, PING_PERIOD_MS, TimeUnit.MILLISECONDS);
    System.out.printf(
        "%n%8s  %-16s %8s %7s %11s%n", "Payload", "Carrier", "MiB/s", "Ratio", "Ping p99");
    for (int bytes : SIZES) {
      compare(sender, pinger, pair, data.asSlice(0, bytes));
    }
  }

  private void startReceiver(Jvms jvms, String sender) {
    Future<?> _ =
        jvms.start(Receiver.class, sender, memory.name(), Integer.toString(inFlight))
            .onExit()
            .thenAccept(
                process ->
                    receiverLost.completeExceptionally(
                        new IllegalStateException(
                            "the receiver exited with status " + process.exitValue())));
  }

  private void compare(
      ActorRef<Sender.Command> sender,
      ActorRef<Pinger.Command> pinger,
      Communicator pair,
      MemorySegment payload) {
    long checksum = Memory.checksum(payload);
    var tallies = new EnumMap<Carrier, Tally>(Carrier.class);
    for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
      for (Carrier carrier : Carrier.values()) {
        var result = new CompletableFuture<Sender.Result>();
        sender.tell(
            new Sender.Round(carrier, pair, payload, checksum, Duration.ofMillis(millis), result));
        Sender.Result done = await(result);
        // The pause lets the round's last pings return.
        var pings = new CompletableFuture<List<Long>>();
        CompletableFuture.delayedExecutor(PAUSE.toMillis(), TimeUnit.MILLISECONDS)
            .execute(() -> pinger.tell(new Pinger.Collect(done.beganNs(), done.endedNs(), pings)));
        List<Long> trips = await(pings);
        if (round >= 0) {
          tallies.computeIfAbsent(carrier, _ -> new Tally()).add(done, trips);
        }
      }
    }
    double artery = requireNonNull(tallies.get(Carrier.ARTERY)).medianMibPerSecond();
    tallies.forEach(
        (carrier, tally) ->
            System.out.printf(
                Locale.ROOT,
                "%4d MiB  %-16s %,8.0f %7.1f %8.2f ms%n",
                payload.byteSize() >> 20,
                carrier.label,
                tally.medianMibPerSecond(),
                tally.medianMibPerSecond() / artery,
                tally.pingP99Ms()));
  }

  /** For the main thread, which unlike an actor may block. */
  private <T> T await(CompletableFuture<T> answer) {
    CompletableFuture.anyOf(answer, receiverLost).orTimeout(LIMIT_SECONDS, TimeUnit.SECONDS).join();
    return answer.join();
  }

  /** A shorter round would hold too few pings. */
  static final class RoundLength extends WholeNumber {
    RoundLength() {
      super(50, 10_000);
    }
  }

  static final class UpTo8 extends WholeNumber {
    UpTo8() {
      super(1, 8);
    }
  }

  /** Artery drops what its queue of 256 large messages cannot hold. */
  static final class UpTo128 extends WholeNumber {
    UpTo128() {
      super(1, 128);
    }
  }

  static final class UpTo1024 extends WholeNumber {
    UpTo1024() {
      super(1, 1024);
    }
  }
}
