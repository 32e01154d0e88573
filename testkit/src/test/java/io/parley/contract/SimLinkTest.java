package io.parley.contract;

import io.parley.internal.link.Link;
import io.parley.testkit.internal.SimLinks;
import io.parley.testkit.internal.Timeline;
import java.util.List;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The seed picks the link's sizes, and whether its writes fall short. */
@ParameterizedClass(name = "seed {0}")
@ValueSource(longs = {1, 2, 3, 4, 5, 6})
class SimLinkTest extends LinkContract {
  @Parameter long seed;
  private Timeline timeline;

  @Override
  List<Link> open() {
    timeline = new Timeline(seed);
    return SimLinks.pair(timeline);
  }

  @Override
  void advance() {
    timeline.step();
  }
}
