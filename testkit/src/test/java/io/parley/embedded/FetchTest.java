package io.parley.embedded;

import static io.parley.embedded.Nodes.bytes;
import static io.parley.embedded.Nodes.failureOf;
import static io.parley.embedded.Nodes.get;
import static io.parley.embedded.Nodes.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.Buffer;
import io.parley.BulkRef;
import io.parley.Offer;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.Status;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(40)
class FetchTest {
  private static final String NO_OFFER = "the offer was closed or has expired";
  private static final int RANGE_BYTES = 16;
  private static final int SEAL_BYTES = 16;
  private static final byte[] DATA = bytes(3 << 20);

  private static Nodes nodes;
  private static Parley owner;
  private static Parley reader;

  @BeforeAll
  static void start() throws Exception {
    nodes = new Nodes(2, "");
    owner = nodes.parley(0);
    reader = nodes.parley(1);
  }

  @AfterAll
  static void stop() throws Exception {
    nodes.close();
  }

  @Test
  void manySlicesAreFetchedAtOnceByAnyNode() throws Exception {
    try (Offer offer = owner.offer(Buffer.of(DATA))) {
      var random = new Random(1);
      var checks = new ArrayList<CompletionStage<Boolean>>();
      for (int i = 0; i < 200; i++) {
        int count = i < 2 ? 0 : random.nextInt(1 << random.nextInt(21));
        int first = random.nextInt(DATA.length - count);
        var into = new byte[count];
        checks.add(
            nodes
                .parley(i % 2)
                .fetch(offer.ref().slice(first, count), Buffer.of(into))
                .thenApply(
                    status ->
                        status.bytes() == count
                            && Arrays.equals(into, 0, count, DATA, first, first + count)));
      }
      assertThat(Nodes.all(checks)).containsOnly(true);
    }
  }

  @Test
  void slicesNestAsDeepAsPromised() throws Exception {
    try (Offer offer = owner.offer(Buffer.of(DATA))) {
      BulkRef ref = offer.ref();
      for (int depth = 0; depth < 47; depth++) {
        ref = ref.slice(1, ref.bytes() - 2);
      }
      BulkRef deepest = BulkRef.decode(ref.encode());
      assertThat(fetch(deepest)).isEqualTo(Arrays.copyOfRange(DATA, 47, DATA.length - 47));
      assertThatThrownBy(() -> deepest.slice(0, 1)).hasMessageContaining("47 times");
    }
  }

  @Test
  void aReferenceIsAnActorMessageAndText() throws Exception {
    var mailbox = new LinkedBlockingQueue<BulkRef>();
    String path =
        ActorRefResolver.get(nodes.at(1))
            .toSerializationFormat(Nodes.actor(nodes.at(1), BulkRef.class, mailbox));
    try (Offer offer = owner.offer(Buffer.of(DATA))) {
      ActorRefResolver.get(nodes.at(0)).<BulkRef>resolveActorRef(path).tell(offer.ref());
      BulkRef arrived = Nodes.next(mailbox);
      assertThat(arrived).isNotSameAs(offer.ref()).isEqualTo(offer.ref());
      assertThat(arrived.encode()).matches("[\\w-]+");
      assertThat(fetch(arrived)).isEqualTo(DATA);
    }
  }

  @Test
  void closedAndExpiredOffersFailByName() throws Exception {
    Offer closed = owner.offer(Buffer.of(DATA));
    closed.close();
    closed.close();
    assertRefused(closed.ref());
    Offer brief = owner.offer(Buffer.of(new byte[8]), Duration.ofMillis(50));
    until("it expires", () -> catchThrowable(() -> fetch(brief.ref())) != null);
    assertRefused(brief.ref());
    try (Offer lasting = owner.offer(Buffer.of(DATA), Duration.ofDays(100))) {
      assertThat(fetch(lasting.ref())).isEqualTo(DATA);
    }
  }

  @Test
  void aReferenceCannotBeForgedOrWidened() throws Exception {
    try (Offer offer = owner.offer(Buffer.of(DATA))) {
      BulkRef slice = offer.ref().slice(64, 64);
      byte[] raw = Base64.getUrlDecoder().decode(slice.encode());
      assertRefused(decode(Arrays.copyOf(raw, raw.length - RANGE_BYTES)));
      // The offer's number, the seal and both ranges. The owner's address stays as it is.
      for (int at = raw.length - 2 * RANGE_BYTES - SEAL_BYTES - Long.BYTES; at < raw.length; at++) {
        byte[] altered = raw.clone();
        altered[at] ^= 1;
        assertThatThrownBy(
                () -> get(reader.fetch(decode(altered), Buffer.of(new byte[DATA.length]))))
            .hasMessageFindingMatch(NO_OFFER + "|cut short or altered");
      }
      assertThatThrownBy(() -> slice.slice(1, 64)).hasMessageContaining("lies outside");
      assertThatThrownBy(() -> slice.slice(-1, 1)).hasMessageContaining("lies outside");
      assertThatThrownBy(() -> slice.slice(Long.MAX_VALUE, 2)).hasMessageContaining("lies outside");
      assertThatThrownBy(() -> reader.fetch(slice, Buffer.of(new byte[63])))
          .hasMessageContaining("holds 63");
      assertThat(fetch(slice)).isEqualTo(Arrays.copyOfRange(DATA, 64, 128));
    }
  }

  @Test
  void textThatIsCutShortIsNoReference() {
    try (Offer offer = owner.offer(Buffer.of(DATA))) {
      String text = offer.ref().encode();
      for (int length = 0; length < text.length(); length++) {
        String start = text.substring(0, length);
        assertThatThrownBy(() -> BulkRef.decode(start))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining("not a text from BulkRef.encode()");
      }
    }
  }

  @Test
  void closingDuringAFetchNeverYieldsNewerBytes() throws Exception {
    var into = new byte[DATA.length];
    for (int round = 0; round < 60; round++) {
      try (Arena arena = round % 2 == 0 ? owner.newArena() : Arena.ofShared()) {
        MemorySegment lent =
            round % 3 == 0
                ? MemorySegment.ofArray(new byte[DATA.length])
                : arena.allocate(DATA.length);
        Offer offer = owner.offer(Buffer.of(lent.copyFrom(MemorySegment.ofArray(DATA))));
        var fetch = reader.fetch(offer.ref(), Buffer.of(into));
        Thread.sleep(Duration.ofNanos(round * 50_000L));
        offer.close();
        lent.fill((byte) 0);
        assertIntactOrRefused(fetch, into);
      }
    }
  }

  @Test
  void theBytesMayBeFreedDuringAFetch() throws Exception {
    var into = new byte[DATA.length];
    for (int round = 0; round < 60; round++) {
      CompletionStage<Status> fetch;
      try (Arena arena = round % 2 == 0 ? owner.newArena() : Arena.ofShared();
          Offer offer =
              owner.offer(
                  Buffer.of(arena.allocate(DATA.length).copyFrom(MemorySegment.ofArray(DATA))))) {
        fetch = reader.fetch(offer.ref(), Buffer.of(into));
        Thread.sleep(Duration.ofNanos(round * 30_000L));
      }
      assertIntactOrRefused(fetch, into);
    }
    try (Offer offer = owner.offer(Buffer.of(DATA))) {
      assertThat(fetch(offer.ref())).isEqualTo(DATA);
    }
  }

  private static void assertIntactOrRefused(CompletionStage<Status> fetch, byte[] into) {
    Throwable failure = catchThrowable(() -> get(fetch));
    if (failure == null) {
      assertThat(Arrays.mismatch(into, DATA)).isEqualTo(-1);
    } else {
      assertThat(failure).hasMessageContaining(NO_OFFER);
    }
  }

  private static void assertRefused(BulkRef ref) {
    var into = new byte[(int) ref.bytes()];
    failureOf(reader.fetch(ref, Buffer.of(into)))
        .isInstanceOf(ParleyException.class)
        .hasMessageContaining(NO_OFFER);
    assertThat(Arrays.mismatch(into, new byte[into.length])).isEqualTo(-1);
  }

  private static BulkRef decode(byte[] raw) {
    return BulkRef.decode(Base64.getUrlEncoder().encodeToString(raw));
  }

  private static byte[] fetch(BulkRef ref) throws Exception {
    var into = new byte[(int) ref.bytes()];
    get(reader.fetch(ref, Buffer.of(into)));
    return into;
  }
}
