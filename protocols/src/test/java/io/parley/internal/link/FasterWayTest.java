package io.parley.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FasterWayTest {
  private FasterWay choice = new FasterWay(1.3, 0);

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

  @Test
  void aWayThatIsSlowOnlyRightAfterTheOtherStillWins() {
    choice = new FasterWay(1.1, 1);
    int others = 0;
    boolean last = false;
    for (int i = 0; i < 1000; i++) {
      boolean other = choice.takesOther();
      choice.note(other, 1, other != last ? 500 : other ? 50 : 100);
      others += other ? 1 : 0;
      last = other;
    }
    assertThat(others).isGreaterThan(850);
  }

  private int bypassesAmong(int copies, long cachedNs, long bypassNs) {
    int bypasses = 0;
    for (int i = 0; i < copies; i++) {
      boolean bypassing = choice.takesOther();
      choice.note(bypassing, 1, bypassing ? bypassNs : cachedNs);
      bypasses += bypassing ? 1 : 0;
    }
    return bypasses;
  }
}
