package io.parley.bugs;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.PeerFailedException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Rank 0 tells two others a decision, and any rank may die. Bug: they do not pass it on, so a crash
 * between the two sends leaves one without it.
 */
final class HalfBroadcast extends Protocol {

  private final Map<Integer, Boolean> knows = new TreeMap<>();

  HalfBroadcast(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    if (world.rank() == 0) {
      tell(world, 1, 1);
      tell(world, 1, 2);
      return;
    }
    boolean known = hears(world, 0);
    if (!buggy) {
      tell(world, known ? 1 : 0, 3 - world.rank());
      known |= hears(world, 3 - world.rank());
    }
    try {
      // Only if both get this far must they agree.
      world.sendReceive(Buffer.empty(), 3 - world.rank(), 1, Buffer.empty(), 3 - world.rank(), 1);
      knows.put(world.rank(), known);
    } catch (PeerFailedException _) {
      // The other has died.
    }
  }

  private static void tell(Communicator world, int value, int to) {
    try {
      send(world, value, to, 0);
    } catch (PeerFailedException _) {
      // The dead need not know.
    }
  }

  private static boolean hears(Communicator world, int from) {
    try {
      return receive(world, from, 0).value() == 1;
    } catch (PeerFailedException _) {
      return false;
    }
  }

  @Override
  public void check() {
    assertThat(Set.copyOf(knows.values())).as("what the survivors know").hasSizeLessThan(2);
  }
}
