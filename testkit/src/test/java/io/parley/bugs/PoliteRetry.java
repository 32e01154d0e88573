package io.parley.bugs;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;

/**
 * Two ranks settle who leads: one that has seen the other's claim yields. Bug: when claims cross,
 * both claim again, and so they cross for ever.
 */
final class PoliteRetry extends Protocol {

  private static final int YIELD = 0;
  private static final int CLAIM = 1;
  private int leaders;

  PoliteRetry(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    int peer = 1 - world.rank();
    boolean claims = world.tryProbe(peer, 0).isEmpty();
    while (true) {
      send(world, claims ? CLAIM : YIELD, peer, 0);
      boolean crossed = receive(world, peer, 0).value() == CLAIM && claims;
      if (!crossed) {
        break;
      }
      claims = buggy || world.rank() == 0;
    }
    leaders += claims ? 1 : 0;
  }

  @Override
  public void check() {
    assertThat(leaders).as("the leaders").isOne();
  }
}
