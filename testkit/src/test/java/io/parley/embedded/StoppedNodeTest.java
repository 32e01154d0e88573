package io.parley.embedded;

import static io.parley.embedded.Nodes.get;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.agrona.IoUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class StoppedNodeTest {
  /** How each route by which a node can learn that it was given up says so. */
  static final String OWN_SILENCE =
      "given this node up|no sign of life.*this rank now counts as dead|had itself been stopped";

  private final List<Child> nodes = new ArrayList<>();

  @AfterEach
  void endCluster() throws Exception {
    for (Child node : nodes) {
      node.kill();
      Nodes.directoriesOf(node.process.pid()).forEach(path -> IoUtil.delete(path.toFile(), true));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "tcp"})
  @Timeout(120)
  void aNodeThatWasGivenUpLearnsThatItsOwnSilenceWasWhy(String link) throws Exception {
    for (int i = 0; i < 3; i++) {
      nodes.add(new Child("parley.peer-timeout = 3s, parley.link = " + link));
    }
    Child first = nodes.getFirst();
    Child stopped = nodes.getLast();
    first.address = first.ask("enter");
    for (Child node : nodes.subList(1, 3)) {
      node.address = node.ask("enter " + first.address);
    }
    for (Child node : nodes) {
      node.await("status", "Up");
    }
    for (var joined :
        nodes.stream().map(node -> node.start("join all 3 " + nodes.indexOf(node))).toList()) {
      assertThat(get(joined)).containsOnlyDigits();
    }
    for (int rank = 0; rank < 2; rank++) {
      assertThat(nodes.get(rank).ask("send all 2 8")).isEqualTo("8");
      assertThat(stopped.ask("receive all " + rank + " 8")).isEqualTo("intact");
    }

    var fromEach = List.of(stopped.start("receive all 0 8"), stopped.start("receive all 1 8"));
    assertThat(stopped.ask("status")).as("after it has started the above").isEqualTo("Up");
    stopped.signal("STOP");
    assertThat(first.ask("receive all 2 8")).contains("parley.peer-timeout");
    stopped.signal("CONT");

    for (var receive : fromEach) {
      assertThat(get(receive)).contains("parley.peer-timeout").containsPattern(OWN_SILENCE);
    }
  }
}
