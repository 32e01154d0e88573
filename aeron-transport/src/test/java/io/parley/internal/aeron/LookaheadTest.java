package io.parley.internal.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LookaheadTest {
  private static final int LINE = 64;
  private static final int TERM = 128 * 1024;

  private final byte[] bytes = new byte[2 * TERM];
  private final MemorySegment log = MemorySegment.ofArray(bytes);
  private final Lookahead lookahead = new Lookahead();

  @BeforeEach
  void markEveryByte() {
    Arrays.fill(bytes, (byte) 1);
  }

  @Test
  void takesAsManyLinesAsTheBurstFilledButForTheOneThatIsPolled() {
    lookahead.wrote(log, 2 * LINE, 2 * LINE, TERM);
    lookahead.wrote(log, 2 * LINE, 4 * LINE, TERM);
    idle();
    assertThat(touched()).containsExactly(5 * LINE, 6 * LINE, 7 * LINE);
  }

  @Test
  void aBurstEndsWhenTheWriterIsIdle() {
    lookahead.wrote(log, 8 * LINE, 8 * LINE, TERM);
    idle();
    markEveryByte();
    lookahead.wrote(log, LINE, 9 * LINE, TERM);
    idle();
    assertThat(touched()).isEmpty();
  }

  @Test
  void neverEntersTheNextTerm() {
    lookahead.wrote(log, 16 * LINE, TERM - 2 * LINE, TERM);
    idle();
    assertThat(touched()).containsExactly(TERM - LINE);
  }

  @Test
  void touchesNothingOnceHalted() {
    lookahead.wrote(log, 16 * LINE, 16 * LINE, TERM);
    lookahead.halt();
    idle();
    assertThat(touched()).isEmpty();
  }

  @Test
  void aStepAndTheWholeAreBounded() {
    lookahead.wrote(log, TERM / 2, TERM / 2, TERM);
    lookahead.step();
    assertThat(touched()).hasSize(Lookahead.BYTES_PER_STEP / LINE);
    idle();
    assertThat(touched()).hasSize(Lookahead.MAX_BYTES / LINE - 1);
  }

  private void idle() {
    for (int step = 0; step < 100; step++) {
      lookahead.step();
    }
  }

  private int[] touched() {
    return IntStream.range(0, bytes.length).filter(at -> bytes[at] == 0).toArray();
  }
}
