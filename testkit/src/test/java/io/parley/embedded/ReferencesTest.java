package io.parley.embedded;

import static io.parley.embedded.Nodes.bytes;
import static io.parley.embedded.Nodes.failureOf;
import static io.parley.embedded.Nodes.get;
import static io.parley.embedded.Nodes.next;
import static io.parley.embedded.Nodes.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.parley.Buffer;
import io.parley.BulkRef;
import io.parley.Offer;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.ParleyMetrics;
import io.parley.StreamRef;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Offers of files, single fetches, cancelling, streams, and what the metrics say of them. */
@Timeout(60)
@Tag("long")
class ReferencesTest {
  record InCbor(BulkRef data, StreamRef stream) implements Nodes.Cbor {}

  record InJson(BulkRef data, List<StreamRef> streams) implements Nodes.Json {}

  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final byte[] DATA = bytes((9 << 20) + 17);

  private static Nodes nodes;
  private static Parley owner;
  private static Parley reader;

  @TempDir Path directory;

  @BeforeAll
  static void start() throws Exception {
    nodes = new Nodes(2, "parley { max-offered = 32MiB, stream-timeout = 2s }");
    owner = nodes.parley(0);
    reader = nodes.parley(1);
  }

  @AfterAll
  static void stop() throws Exception {
    nodes.close();
  }

  @Test
  void referencesAreMessagesAndFieldsUnderJackson() throws Exception {
    var mailbox = new LinkedBlockingQueue<Object>();
    ActorRef<Object> actor = Nodes.remoteActor(nodes.at(1), nodes.at(0), Object.class, mailbox);
    BulkRef data = owner.offerOnce(Buffer.of(bytes(10)), MINUTE);
    StreamRef stream = owner.offer(Source.empty());
    for (Object message :
        List.of(new InCbor(data, stream), new InJson(data, List.of(stream)), stream)) {
      actor.tell(message);
      assertThat(next(mailbox)).isEqualTo(message).isNotSameAs(message);
    }
    assertThat(get(reader.fetchBytes(data)).toArray()).isEqualTo(bytes(10));
    assertThat(read(stream)).isEmpty();
    assertThatIllegalArgumentException().isThrownBy(() -> StreamRef.decode(data.encode()));
    assertThatIllegalArgumentException().isThrownBy(() -> BulkRef.decode(stream.encode()));
  }

  @Test
  void aSingleOfferOutlastsSlicesAndClosesAfterAWholeFetch() throws Exception {
    ByteString rope =
        ByteString.fromArray(DATA, 0, 1000)
            .concat(ByteString.fromArray(DATA, 1000, DATA.length - 1000));
    BulkRef ref = owner.offerOnce(Buffer.of(rope), MINUTE);
    assertThat(get(reader.fetchBytes(ref.slice(5, ref.bytes() - 5))).equals(rope.drop(5))).isTrue();
    Path file = directory.resolve("once");
    get(reader.fetch(ref, file));
    assertHolds(file, DATA);
    failureOf(owner.fetchBytes(ref)).hasMessageContaining("the offer was closed");
  }

  @Test
  void aFileIsFetchedIntoMemoryOrAFileEvenAfterItIsDeleted() throws Exception {
    Path source = Files.write(directory.resolve("größe 1"), DATA);
    Path target = Files.writeString(directory.resolve("copy"), "older");
    try (Offer offer = owner.offer(source);
        Offer empty = owner.offer(Files.createFile(directory.resolve("empty")))) {
      Files.delete(source);
      assertThat(get(reader.fetch(offer.ref(), target)).bytes()).isEqualTo(DATA.length);
      assertHolds(target, DATA);
      byte[] part =
          get(reader.fetchBytes(BulkRef.decode(offer.ref().slice(3, 5 << 20).encode()))).toArray();
      assertThat(Arrays.equals(part, 0, part.length, DATA, 3, 3 + (5 << 20))).isTrue();
      get(reader.fetch(empty.ref(), target));
      assertThat(target).isEmptyFile();
    }
  }

  @Test
  void aFetchThatFailsLeavesTheTargetAsItWas() throws Exception {
    Path source = Files.write(directory.resolve("source"), DATA);
    Path target = Files.writeString(directory.resolve("target"), "older");
    try (Offer offer = owner.offer(source)) {
      failureOf(reader.fetch(offer.ref(), directory.resolve("no/such")))
          .isInstanceOf(ParleyException.class)
          .hasMessageContainingAll("cannot be written", "NoSuchFile");
      failureOf(reader.fetch(offer.ref(), directory)).hasMessageContaining("is a directory");
      Files.setLastModifiedTime(source, FileTime.fromMillis(0));
      failureOf(reader.fetch(offer.ref(), target)).hasMessageContaining("has changed since");
    }
    Buffer petabyte = Buffer.of(new byte[1024]).strided(0, 1L << 40, 1024, 0);
    try (Offer offer = owner.offer(petabyte)) {
      failureOf(reader.fetch(offer.ref(), target)).hasMessageContaining("no space is left");
      failureOf(reader.fetchBytes(offer.ref())).hasMessageContaining("do not fit one array");
    }
    assertThat(target).hasContent("older");
    assertThat(directory.toFile().list()).containsExactlyInAnyOrder("source", "target");
    assertThatThrownBy(() -> owner.offer(directory.resolve("missing")))
        .isInstanceOf(ParleyException.class)
        .hasCauseInstanceOf(NoSuchFileException.class);
  }

  @Test
  void offersMayHoldOnlySoMuchOfTheHeap() {
    var array = new byte[20 << 20];
    try (Offer _ = owner.offer(Buffer.of(array));
        Offer _ = owner.offer(Buffer.of(array).slice(0, 8))) {
      assertThatThrownBy(() -> owner.offer(Buffer.of(array.clone())))
          .isInstanceOf(ParleyException.class)
          .hasMessageContaining("parley.max-offered");
    }
    owner.offer(Buffer.of(array.clone())).close();
  }

  @Test
  void aCancelledFetchWritesNothingMoreAndFreesItsOwner() throws Exception {
    var registry = new SimpleMeterRegistry();
    new ParleyMetrics(nodes.at(0)).bindTo(registry);
    var into = new byte[DATA.length];
    try (Arena arena = owner.newArena()) {
      MemorySegment shared = arena.allocate(DATA.length).copyFrom(MemorySegment.ofArray(DATA));
      for (int round = 0; round < 60; round++) {
        try (Offer offer = owner.offer(round % 2 == 0 ? Buffer.of(DATA) : Buffer.of(shared))) {
          var fetch = reader.fetch(offer.ref(), Buffer.of(into)).toCompletableFuture();
          Thread.sleep(Duration.ofNanos(round * 60_000L));
          fetch.cancel(false);
          Arrays.fill(into, (byte) 0);
          assertThat(get(reader.fetchBytes(offer.ref().slice(0, 100_000))).size())
              .isEqualTo(100_000);
          until(
              "the owner's send has ended",
              () -> registry.get("parley.requests.open").gauge().value() == 0);
          assertThat(Arrays.mismatch(into, new byte[into.length])).isEqualTo(-1);
        }
      }
    }
  }

  @Test
  void aStreamArrivesElementForElementAtItsOneReader() throws Exception {
    var random = new Random(2);
    List<ByteString> elements =
        Stream.generate(() -> ByteString.fromArray(bytes(random.nextInt(1 << random.nextInt(23)))))
            .limit(100)
            .toList();
    StreamRef ref = owner.offer(Source.from(elements));
    assertThat(read(ref).equals(elements)).isTrue();
    failureOf(reader.source(ref).runWith(Sink.ignore(), nodes.at(1)))
        .isInstanceOf(ParleyException.class)
        .hasMessageContaining("was read or cancelled before");
  }

  @Test
  void eachEndOfAStreamLearnsOfTheOthersEnd() throws Exception {
    StreamRef failing = owner.offer(Source.failed(new IllegalStateException("the upload broke")));
    failureOf(reader.source(failing).runWith(Sink.ignore(), nodes.at(1)))
        .hasMessageContaining("the upload broke");

    var stopped = new CompletableFuture<Done>();
    var made = new AtomicLong();
    ByteString mebibyte = ByteString.fromArray(new byte[1 << 20]);
    StreamRef endless =
        owner.offer(watched(Source.repeat(mebibyte).wireTap(_ -> made.incrementAndGet()), stopped));
    var queue = reader.source(endless).runWith(Sink.queue(), nodes.at(1));
    assertThat(get(queue.pull())).isPresent();
    failureOf(reader.source(endless).runWith(Sink.ignore(), nodes.at(1)))
        .hasMessageContaining("only one");
    queue.cancel();
    get(stopped);
    assertThat(made).as("elements made for a reader that took one").hasValueLessThan(50);
  }

  @Test
  void aStreamThatNobodyReadsTimesOutButAnIdleOneDoesNot() throws Exception {
    var stopped = new CompletableFuture<Done>();
    StreamRef unread = owner.offer(watched(Source.never(), stopped));
    var later = new CompletableFuture<ByteString>();
    var idle =
        reader.source(owner.offer(Source.completionStage(later))).runWith(Sink.seq(), nodes.at(1));
    get(stopped);
    failureOf(reader.source(unread).runWith(Sink.ignore(), nodes.at(1)))
        .hasMessageContaining("parley.stream-timeout");
    later.complete(ByteString.fromString("late"));
    assertThat(get(idle)).containsExactly(ByteString.fromString("late"));
  }

  @Test
  void theMetersFollowTransfersAndOffers() throws Exception {
    var atOwner = new SimpleMeterRegistry();
    var atReader = new SimpleMeterRegistry();
    new ParleyMetrics(nodes.at(0)).bindTo(atOwner);
    new ParleyMetrics(nodes.at(1)).bindTo(atReader);
    double unfetched = atOwner.get("parley.offers.unfetched").functionCounter().count();
    BulkRef expired = owner.offerOnce(Buffer.of(DATA), Duration.ofMillis(10));
    until(
        "it is reported",
        () -> atOwner.get("parley.offers.unfetched").functionCounter().count() == unfetched + 1);
    failureOf(reader.fetchBytes(expired)).hasMessageContaining("expired");
    try (Offer offer = owner.offer(Buffer.of(DATA))) {
      get(reader.fetchBytes(offer.ref()));
      assertThat(atOwner.get("parley.offers.open").gauge().value()).isEqualTo(1);
      assertThat(atOwner.get("parley.offers.bytes").gauge().value()).isEqualTo(DATA.length);
    }
    assertThat(atReader.get("parley.transfers").tag("kind", "fetch").timer().count()).isEqualTo(1);
    assertThat(atReader.get("parley.transfers.bytes").tag("kind", "fetch").counter().count())
        .isEqualTo(DATA.length);
    assertThat(atReader.get("parley.transfers.failures").tag("kind", "fetch").counter().count())
        .isEqualTo(1);
    assertThat(atReader.get("parley.bytes").tag("protocol", "streamed").functionCounter().count())
        .isGreaterThanOrEqualTo(DATA.length);
    assertThat(atReader.get("parley.channels").tag("state", "connected").gauge().value())
        .isEqualTo(1);
  }

  private static Source<ByteString, ?> watched(
      Source<ByteString, NotUsed> source, CompletableFuture<Done> stopped) {
    return source.watchTermination(
        (_, ended) -> ended.whenComplete((_, _) -> stopped.complete(Done.done())));
  }

  private static List<ByteString> read(StreamRef ref) throws Exception {
    return get(reader.source(ref).runWith(Sink.seq(), nodes.at(1)));
  }

  private static void assertHolds(Path file, byte[] data) throws IOException {
    assertThat(Arrays.mismatch(Files.readAllBytes(file), data)).isEqualTo(-1);
  }
}
