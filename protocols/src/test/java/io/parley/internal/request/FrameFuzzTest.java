package io.parley.internal.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.internal.channel.Credit;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * A short, seeded run of {@link FrameFuzzer}. The module's {@code fuzz} profile runs a long one.
 */
class FrameFuzzTest {
  private static final int SEEDS = Integer.getInteger("fuzz.seeds", 1000);
  private static ManualActors actors;

  @BeforeAll
  static void startActors() {
    actors = new ManualActors();
  }

  @AfterAll
  static void stopActors() {
    actors.close();
  }

  @Test
  void noFramesHarmAnEngine() {
    var firstOfEachKind = new LinkedHashMap<String, AssertionError>();
    for (int seed = 0; seed < SEEDS; seed++) {
      byte[] input = Pair.pattern(40 + seed % 200, seed);
      Throwable harm = catchThrowable(() -> new FrameFuzzer(actors, input).run());
      if (harm != null) {
        firstOfEachKind.putIfAbsent(
            harm.toString().replaceAll("\\d+", ""), new AssertionError("seed " + seed, harm));
      }
    }
    assertThat(firstOfEachKind.values()).isEmpty();
  }

  /** Shows that the target is not idle: left alone, its messages arrive by every protocol. */
  @Test
  void withoutInterferenceEveryRequestSucceeds() {
    for (byte rendezvous = 0; rendezvous < 4; rendezvous++) {
      byte[] twoLargeMessages = {0, rendezvous, 1, 0, 5, 0, 0, 1, 5, 0, 1};
      assertThat(new FrameFuzzer(actors, twoLargeMessages).run()).isEqualTo(4);
    }
  }

  @Test
  void aPeerCannotClaimMemoryThatItHasNotFilled() {
    var hello = new Frame(FrameKind.HELLO);
    hello.tag = Header.WIRE_VERSION;
    hello.total = Credit.MAX_BUDGET;
    var eager = new Frame(FrameKind.EAGER).carry(new byte[1]);
    eager.total = Credit.MAX_BUDGET / 16;
    var fuzzer = new FrameFuzzer(actors, new byte[0]);
    GuardedRank rank = fuzzer.ranks.getFirst();
    rank.incoming.add(MemorySegment.ofArray(FrameMutator.encode(hello)));
    rank.incoming.add(MemorySegment.ofArray(FrameMutator.encode(eager)));

    for (int i = 0; i < 5; i++) {
      fuzzer.step();
    }

    assertThat(rank.incoming).isEmpty();
    assertThat(rank.messenger.counters.unexpectedBytes).isLessThan(eager.total);
  }
}
