package io.parley.bugs;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import io.parley.PeerFailedException;

/**
 * A primary, which will die, copies each write to a backup. Bug: it acknowledges the write before
 * the backup has it.
 */
final class EarlyAcknowledgement extends Protocol {

  private static final int CLIENT = 0;
  private static final int PRIMARY = 1;
  private static final int BACKUP = 2;
  private int acknowledged;
  private int copied;

  EarlyAcknowledgement(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    try {
      for (int write = 1; write <= 3; write++) {
        play(world, write);
      }
    } catch (PeerFailedException _) {
      // The primary has died, and what the backup has is all that is left.
    }
  }

  private void play(Communicator world, int write) {
    switch (world.rank()) {
      case CLIENT -> {
        send(world, write, PRIMARY, 0);
        acknowledged = receive(world, PRIMARY, 0).value();
      }
      case PRIMARY -> {
        receive(world, CLIENT, 0);
        if (buggy) {
          send(world, write, CLIENT, 0);
        }
        send(world, write, BACKUP, 0);
        receive(world, BACKUP, 0);
        if (!buggy) {
          send(world, write, CLIENT, 0);
        }
      }
      default -> {
        copied = receive(world, PRIMARY, 0).value();
        send(world, write, PRIMARY, 0);
      }
    }
  }

  @Override
  public void check() {
    assertThat(copied).as("the last write copied").isGreaterThanOrEqualTo(acknowledged);
  }
}
