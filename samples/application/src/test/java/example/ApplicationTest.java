package example;

import static example.Application.ELEMENTS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.parley.Communicator;
import io.parley.testkit.ParleyTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ApplicationTest {
  @Test
  void sumsOnThreads() {
    assertEquals(6L * ELEMENTS, Application.sumOnThreads(3));
  }

  @ParleyTest(
      ranks = {2, 5},
      seeds = 10)
  void sumsInAnyOrderOfEvents(Communicator world) {
    assertEquals(world.size() * (world.size() + 1L), Application.sum(world, 2));
  }

  @Test
  void sumsInACluster() throws Exception {
    assertEquals(
        List.of(3L * ELEMENTS, 3L * ELEMENTS),
        TwoNodes.run(world -> Application.sum(world, ELEMENTS)));
  }
}
