package io.parley.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.ParleyException;
import io.parley.Request;
import java.io.Serializable;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class GroupObjectsTest {
  public record Bound(String text) implements Nodes.Cbor {}

  private record Unbound(String text) implements Serializable {}

  @Test
  void theApplicationsRulesHoldAndAnAbortEndsOnlyItsGroup() throws Exception {
    try (var nodes = new Nodes(2, "")) {
      List<Communicator> doomed = nodes.group(2);
      List<Communicator> other = nodes.group(2);
      assertThatThrownBy(() -> doomed.getFirst().sendObject(new Unbound("a"), 1, 0))
          .isInstanceOf(ParleyException.class)
          .hasMessageContainingAll("$Unbound", "Java serialization is off");

      Request waiting = doomed.getLast().ireceive(Buffer.empty(), 0, 0);
      doomed.getFirst().abort(3);
      assertThatThrownBy(waiting::await)
          .hasMessageContaining("rank 0 has called abort with status 3");

      other.getFirst().sendObject(new Bound("b"), 1, 0);
      assertThat(other.getLast().receiveObject(Bound.class, 0, 0).value())
          .isEqualTo(new Bound("b"));
    }
  }
}
