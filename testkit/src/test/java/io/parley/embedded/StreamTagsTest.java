package io.parley.embedded;

import static io.parley.embedded.Nodes.failureOf;
import static io.parley.embedded.Nodes.get;
import static io.parley.embedded.Nodes.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Request;
import io.parley.Streams;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.KillSwitches;
import org.apache.pekko.stream.Materializer;
import org.apache.pekko.stream.SharedKillSwitch;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Streams that share a tag: at the same time, and after one has ended in any way. */
@Timeout(60)
@Tag("long")
class StreamTagsTest {
  private static final int MAX_REQUESTS = 2000;
  private static final int SEEDS = Integer.getInteger("streams.seeds", 24);
  private static final int ROUNDS = Integer.getInteger("streams.rounds", 12);

  private static Nodes nodes;
  private final List<Communicator> pair;

  private enum Ending {
    COMPLETE,
    COMPLETE_SEEN_BY_READER,
    READER_CANCELS,
    READER_CANCELS_ACROSS_A_BOUNDARY,
    READER_FAILS,
    READER_STOPS,
    WRITER_FAILS,
    WRITER_STOPS,
    LONE_READER_ABORTS,
    LONE_READER_STOPS,
    LONE_WRITER_FAILS,
    LONE_WRITER_STOPS
  }

  StreamTagsTest() throws Exception {
    pair = nodes.group(2);
  }

  @BeforeAll
  static void start() throws Exception {
    nodes = new Nodes(2, "pekko.loglevel = OFF, parley.max-requests = " + MAX_REQUESTS);
  }

  @AfterAll
  static void stop() throws Exception {
    nodes.close();
  }

  @AfterEach
  void nothingIsLeftAtEitherRank() throws Exception {
    for (Communicator rank : pair) {
      until(
          rank + " holds nothing",
          () ->
              rank.counters().get("requests.open") == 0
                  && rank.counters().get("bytes.unexpected") == 0);
    }
  }

  @Test
  void theSecondUseOfABusyTagIsRefusedAndTheFirstIsUnharmed() throws Exception {
    List<ByteString> first = elements("first", 40);
    List<ByteString> second = elements("second", 40);

    // Tag 0 has two sinks before its source, tag 1 two sources before its sink.
    var written0 = write(Source.from(first), 0);
    var extraSink0 = write(Source.from(second), 0);
    var read0 = readAll(0);
    var read1 = readAll(1);
    var extraSource1 = readAll(1);
    var written1 = write(Source.from(first), 1);

    // Tag 2 gets another of each in the middle of a stream.
    var rest = new CompletableFuture<ByteString>();
    var begun = new CompletableFuture<Done>();
    var written2 = write(Source.from(first).concat(Source.completionStage(rest)), 2);
    var read2 = noting(begun, source(2)).runWith(Sink.seq(), nodes.at(1));
    get(begun);
    var extraSink2 = write(Source.from(second), 2);
    var extraSource2 = readAll(2);
    rest.complete(first.getFirst());

    for (var refused : List.of(extraSink0, extraSink2)) {
      failureOf(refused)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll("is busy", "sink to rank 1", "a tag of its own");
    }
    for (var refused : List.of(extraSource1, extraSource2)) {
      failureOf(refused)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll("is busy", "source from rank 0", "a tag of its own");
    }
    assertThat(get(read0)).isEqualTo(first);
    assertThat(get(read1)).isEqualTo(first);
    assertThat(get(read2)).hasSize(41).startsWith(first.toArray(ByteString[]::new));
    Nodes.all(List.of(written0, written1, written2));
    for (int tag = 0; tag < 3; tag++) {
      assertCarries(second, tag);
    }
  }

  @Test
  void aTagServesEachDirectionAndEachPeerApart() throws Exception {
    var forth = write(Source.from(elements("forth", 30)), 0);
    var back =
        Source.from(elements("back", 30)).runWith(Streams.sink(pair.get(1), 0, 0), nodes.at(1));
    var own =
        Source.from(elements("own", 30)).runWith(Streams.sink(pair.get(0), 0, 0), nodes.at(0));
    assertThat(get(Streams.source(pair.get(0), 0, 0).runWith(Sink.seq(), nodes.at(0))))
        .isEqualTo(elements("own", 30));
    assertThat(get(Streams.source(pair.get(0), 1, 0).runWith(Sink.seq(), nodes.at(0))))
        .isEqualTo(elements("back", 30));
    assertThat(get(readAll(0))).isEqualTo(elements("forth", 30));
    Nodes.all(List.of(forth, back, own));
  }

  @Test
  void aStreamThatNobodyReadIsNotHandedToTheNextReader() throws Exception {
    Materializer doomed = Materializer.createMaterializer(nodes.at(0));
    var made = new CompletableFuture<Done>();
    var unread =
        noting(made, Source.from(elements("old", 3)))
            .runWith(Streams.sink(pair.get(0), 1, 0), doomed);
    get(made);
    doomed.shutdown();
    failureOf(unread).hasMessageContaining("materializer stopped");
    assertThat(pair.get(0).counters()).containsEntry("requests.open", 0L);
    assertThat(pair.get(1).counters()).containsEntry("bytes.unexpected", 0L);
    assertCarries(elements("new", 3), 0);
  }

  @Test
  void aReaderThatFailsAtOnceFailsTheWriterThatWasWaiting() throws Exception {
    var made = new CompletableFuture<Done>();
    var written = write(noting(made, Source.from(elements("old", 3))), 0);
    get(made);
    // A message keeps its place behind the stream's opening.
    pair.get(0).send(Buffer.empty(), 1, 0);
    pair.get(1).receive(Buffer.empty(), 0, 0);
    SharedKillSwitch broken = KillSwitches.shared("broken");
    broken.abort(new IOException("no room"));
    failureOf(source(0).via(broken.flow()).runWith(Sink.ignore(), nodes.at(1)));
    failureOf(written).hasMessageContainingAll("rank 1", "no room");
  }

  @Test
  void aGraphThatFailedToMaterializeDoesNotKeepItsTag() throws Exception {
    var sink =
        Streams.sink(pair.get(0), 1, 0)
            .mapMaterializedValue(
                _ -> {
                  throw new IllegalArgumentException("no graph");
                });
    var source =
        source(0)
            .mapMaterializedValue(
                _ -> {
                  throw new IllegalArgumentException("no graph");
                });
    assertThatThrownBy(() -> Source.from(elements("old", 1)).runWith(sink, nodes.at(0)))
        .hasMessage("no graph");
    assertThatThrownBy(() -> source.runWith(Sink.ignore(), nodes.at(1))).hasMessage("no graph");
    assertCarries(elements("new", 3), 0);
  }

  @Test
  void aStreamThatRanOutOfRequestsIsClearedAwayOnceThereAreSome() throws Exception {
    var begun = new CompletableFuture<Done>();
    var resume = new CompletableFuture<Void>();
    var written = write(endless("old"), 0);
    var read = noting(begun, source(0)).runWith(Sink.foreachAsync(1, _ -> resume), nodes.at(1));
    get(begun);
    var hogs = new ArrayList<Request>();
    until("the source is idle", () -> pair.get(1).counters().get("requests.open") == 0);
    for (int i = 0; i < MAX_REQUESTS; i++) {
      hogs.add(pair.get(1).ireceive(Buffer.empty(), 0, 0));
    }
    resume.complete(null);
    failureOf(read).hasMessageContaining("parley.max-requests");
    hogs.forEach(Request::cancel);
    failureOf(written).hasMessageContaining("parley.max-requests");
    assertCarries(elements("new", 3), 0);
  }

  @Test
  void closingFailsEndsThatHaveNotMet() throws Exception {
    List<Communicator> copies = Nodes.all(pair.stream().map(Communicator::iduplicate).toList());
    var unfed = Streams.source(copies.get(1), 0, 0).runWith(Sink.seq(), nodes.at(1));
    until("the source waits", () -> pair.get(1).counters().get("requests.open") == 1);
    copies.get(1).close();
    failureOf(unfed).hasMessageContaining("closed");

    var unread = write(Source.from(elements("old", 3)), 0);
    var waiting = readAll(1);
    pair.get(0).close();
    failureOf(unread).hasMessageContaining("closed");
    failureOf(waiting).hasMessageContaining("closed");
  }

  @Test
  void aTagCanBeUsedAgainAtOnceHoweverItsStreamEnded() throws Exception {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Callable<Done>> runs =
          IntStream.range(0, SEEDS).<Callable<Done>>mapToObj(seed -> () -> reuse(seed)).toList();
      for (Future<Done> run : threads.invokeAll(runs)) {
        assertThat(run.get()).isEqualTo(Done.done());
      }
    }
  }

  /** The seed is the tag too. Each round starts as soon as a user could know that it may. */
  private Done reuse(int seed) {
    var random = new SplittableRandom(seed);
    var history = new ArrayList<Ending>();
    try {
      var unawaited = new ArrayList<CompletionStage<Done>>();
      while (history.size() < ROUNDS) {
        history.add(Ending.values()[random.nextInt(Ending.values().length)]);
        unawaited.add(play(history.getLast(), seed, seed + "/" + history.size(), random));
      }
      assertCarries(elements("last", 20), seed);
      Nodes.all(unawaited);
      return Done.done();
    } catch (Exception | AssertionError failure) {
      throw new AssertionError("seed " + seed + ", after " + history, failure);
    }
  }

  /** Returns what must still succeed, but is not waited for. */
  private CompletionStage<Done> play(Ending ending, int tag, String name, SplittableRandom random)
      throws Exception {
    List<ByteString> elements = elements(name, 1 + random.nextInt(40));
    var begun = new CompletableFuture<Done>();
    var failure = new IOException(name);
    Source<ByteString, NotUsed> failing =
        Source.from(elements).concatLazy(Source.lazySource(() -> Source.failed(failure)));
    switch (ending) {
      case COMPLETE -> {
        var ends = both(random, () -> write(Source.from(elements), tag), () -> readAll(tag));
        get(ends.written);
        return ends.read.thenApply(
            read -> {
              assertThat(read).isEqualTo(elements);
              return Done.done();
            });
      }
      case COMPLETE_SEEN_BY_READER -> {
        var ends = both(random, () -> write(Source.from(elements), tag), () -> readAll(tag));
        assertThat(get(ends.read)).isEqualTo(elements);
        return ends.written;
      }
      case READER_CANCELS, READER_CANCELS_ACROSS_A_BOUNDARY -> {
        var source = ending == Ending.READER_CANCELS ? source(tag) : source(tag).async();
        var ends =
            both(
                random,
                () -> write(random.nextBoolean() ? endless(name) : Source.from(elements), tag),
                () -> source.runWith(Sink.<ByteString>head(), nodes.at(1)));
        assertThat(get(ends.read)).isEqualTo(elements.getFirst());
        return ends.written;
      }
      case READER_FAILS -> {
        Sink<ByteString, CompletionStage<Done>> full =
            Sink.foreach(
                _ -> {
                  throw failure;
                });
        var ends =
            both(
                random,
                () -> write(endless(name), tag),
                () -> source(tag).runWith(full, nodes.at(1)));
        failureOf(ends.read).isSameAs(failure);
        return failsWith(ends.written, failure.toString());
      }
      case READER_STOPS -> {
        Materializer doomed = Materializer.createMaterializer(nodes.at(1));
        var ends =
            both(
                random,
                () -> write(endless(name), tag),
                () -> noting(begun, source(tag)).runWith(Sink.ignore(), doomed));
        get(begun);
        doomed.shutdown();
        failureOf(ends.read);
        return failsWith(ends.written, "materializer stopped");
      }
      case WRITER_FAILS -> {
        SharedKillSwitch abort = KillSwitches.shared(name);
        var ends =
            both(
                random,
                () -> write(endless(name).via(abort.flow()), tag),
                () -> noting(begun, source(tag)).runWith(only(name), nodes.at(1)));
        get(begun);
        abort.abort(failure);
        failureOf(ends.read).hasMessageContaining(failure.toString());
        return failsWith(ends.written, name);
      }
      case WRITER_STOPS -> {
        Materializer doomed = Materializer.createMaterializer(nodes.at(0));
        var ends =
            both(
                random,
                () -> endless(name).runWith(Streams.sink(pair.get(0), 1, tag), doomed),
                () -> noting(begun, source(tag)).runWith(only(name), nodes.at(1)));
        get(begun);
        doomed.shutdown();
        failureOf(ends.read).hasMessageContaining("materializer stopped");
        return failsWith(ends.written, "materializer stopped");
      }
      case LONE_READER_ABORTS -> {
        SharedKillSwitch abort = KillSwitches.shared(name);
        var read = source(tag).via(abort.flow()).runWith(Sink.seq(), nodes.at(1));
        Thread.sleep(random.nextInt(3));
        abort.abort(failure);
        failureOf(read).isSameAs(failure);
      }
      case LONE_READER_STOPS -> {
        Materializer doomed = Materializer.createMaterializer(nodes.at(1));
        var read = source(tag).runWith(Sink.seq(), doomed);
        Thread.sleep(random.nextInt(3));
        doomed.shutdown();
        failureOf(read);
      }
      case LONE_WRITER_FAILS ->
          failureOf(write(failing.drop(Math.max(0, elements.size() - 8)), tag)).isSameAs(failure);
      case LONE_WRITER_STOPS -> {
        Materializer doomed = Materializer.createMaterializer(nodes.at(0));
        var written = Source.from(elements).runWith(Streams.sink(pair.get(0), 1, tag), doomed);
        Thread.sleep(random.nextInt(3));
        doomed.shutdown();
        failureOf(written).hasMessageContaining("materializer stopped");
      }
    }
    return CompletableFuture.completedFuture(Done.done());
  }

  private record Ends<T>(CompletionStage<Done> written, CompletionStage<T> read) {}

  /** Starts the two ends in either order. */
  private static <T> Ends<T> both(
      SplittableRandom random,
      Callable<CompletionStage<Done>> writer,
      Callable<CompletionStage<T>> reader)
      throws Exception {
    if (random.nextBoolean()) {
      CompletionStage<Done> written = writer.call();
      Thread.sleep(random.nextInt(2));
      return new Ends<>(written, reader.call());
    }
    CompletionStage<T> read = reader.call();
    Thread.sleep(random.nextInt(2));
    return new Ends<>(writer.call(), read);
  }

  private static CompletionStage<Done> failsWith(CompletionStage<Done> stage, String text) {
    return stage.handle(
        (_, failure) -> {
          assertThat(failure).hasMessageContaining(text);
          return Done.done();
        });
  }

  private void assertCarries(List<ByteString> elements, int tag) throws Exception {
    var read = readAll(tag);
    var written = write(Source.from(elements), tag);
    assertThat(get(read)).isEqualTo(elements);
    get(written);
  }

  /** Every seventh is too large to be sent eagerly. */
  private static ByteString element(String name, int index) {
    ByteString label = ByteString.fromString(name + ":" + index);
    return index % 7 == 6 ? label.concat(ByteString.fromArrayUnsafe(new byte[300_000])) : label;
  }

  private static List<ByteString> elements(String name, int count) {
    return IntStream.range(0, count).mapToObj(index -> element(name, index)).toList();
  }

  /** More than a sink keeps under way. A flood would only keep the other tags from the cores. */
  private static Source<ByteString, NotUsed> endless(String name) {
    return Source.range(0, 40).map(index -> element(name, index)).concat(Source.never());
  }

  private static Sink<ByteString, CompletionStage<Done>> only(String name) {
    return Sink.foreach(
        element -> assertThat(element.take(30).utf8String()).startsWith(name + ":"));
  }

  private static Source<ByteString, NotUsed> noting(
      CompletableFuture<Done> firstElement, Source<ByteString, NotUsed> source) {
    return source.map(
        element -> {
          firstElement.complete(Done.done());
          return element;
        });
  }

  private CompletionStage<Done> write(Source<ByteString, ?> elements, int tag) {
    return elements.runWith(Streams.sink(pair.get(0), 1, tag), nodes.at(0));
  }

  private Source<ByteString, NotUsed> source(int tag) {
    return Streams.source(pair.get(1), 0, tag);
  }

  private CompletionStage<List<ByteString>> readAll(int tag) {
    return source(tag).runWith(Sink.seq(), nodes.at(1));
  }
}
