package io.parley.internal.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CopyChoiceTest {
  private final CopyChoice choice = new CopyChoice();

  @Test
  void itFollowsTheRanksAsTheyMoveApartAndTogether() {
    assertThat(bypassesAmong(1000, 50, 100)).isLessThan(20);
    assertThat(bypassesAmong(1000, 220, 100)).isGreaterThan(950);
    int _ = bypassesAmong(200, 50, 100);
    assertThat(bypassesAmong(1000, 50, 100)).isLessThan(20);
  }

  @Test
  void oneInterruptedCopyChangesNothing() {
    int _ = bypassesAmong(200, 50, 100);
    choice.note(false, 1, 5_000_000);
    assertThat(bypassesAmong(50, 50, 100)).isLessThan(2);
  }

  private int bypassesAmong(int copies, long cachedNs, long bypassNs) {
    int bypasses = 0;
    for (int i = 0; i < copies; i++) {
      boolean bypassing = choice.bypasses();
      choice.note(bypassing, 1, bypassing ? bypassNs : cachedNs);
      bypasses += bypassing ? 1 : 0;
    }
    return bypasses;
  }
}
