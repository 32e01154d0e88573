package io.parley.internal.match;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedQueuesTest {
  /** The short ones keep passing through a sole entry, and the long one makes the table grow. */
  @ParameterizedTest(name = "up to {0} entries")
  @ValueSource(ints = {1, 2, 3, 100})
  void theyAgreeWithOnePlainList(int most) {
    var random = new SplittableRandom(most);
    var queues = new KeyedQueues<Integer>();
    var model = new ArrayList<Place<Integer>>();
    int values = most > 3 ? 4 : 2;
    for (int age = 0; age < 5000; age++) {
      int peer = random.nextInt(values);
      int tag = random.nextInt(values);
      assertThat(queues.first(peer, tag))
          .isSameAs(
              model.stream()
                  .filter(place -> place.peer == peer)
                  .filter(place -> place.tag == tag)
                  .findFirst()
                  .orElse(null));

      if (random.nextInt(most) >= model.size()) {
        model.add(new Place<>(age).under(age, peer, tag));
        queues.add(model.getLast());
      } else {
        Place<Integer> leaving = model.remove(random.nextInt(model.size()));
        queues.remove(leaving);
        assertThat(leaving.isQueued()).isFalse();
      }
      assertThat(queues.all()).isEqualTo(model).allMatch(Place::isQueued);
      assertThat(queues.isEmpty()).isEqualTo(model.isEmpty());
    }
  }
}
