package io.parley.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A link on a byte stream also passes on large frames as they come. */
abstract class StreamLinkContract extends NetworkLinkContract {
  StreamLinkContract(Wire wire) {
    super(wire);
  }

  @ParameterizedTest(name = "place: {0}")
  @EnumSource
  void framesTakenAsTheyComeStayWholeAndInOrderAmongSmallOnes(Assembly.Place place)
      throws Exception {
    far.place = place;
    var random = new SplittableRandom(2);
    for (int i = 0; i < 30; i++) {
      near.enqueue(frame(random.nextInt(near.link.maxPayloadBytes() + 1)));
      for (int small = random.nextInt(3); small > 0; small--) {
        near.enqueue(frame(random.nextInt(6000)));
      }
    }
    exchange();

    assertThat(far.assemblies).hasSizeGreaterThan(15);
    assertThat(far.assemblies.stream().anyMatch(frame -> frame.placedBytes > 0))
        .as("read in place")
        .isEqualTo(place == Assembly.Place.OPEN);
  }
}
