package io.parley.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.aeron.IpcNode;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IpcLinkTest extends LinkContract {
  private final List<IpcNode> nodes = new ArrayList<>();
  private List<Link> ends;
  @TempDir Path directory;

  /** Nobody sleeps here. */
  private static final class Silent implements Doorbell {
    @Override
    public void ring() {}

    @Override
    public void arm() {}

    @Override
    public boolean sleep(long timeoutNs) {
      return false;
    }
  }

  /** Small, so that the tests go round the log and the annex many times. */
  int termBytes() {
    return 128 * 1024;
  }

  @Override
  List<Link> open() {
    for (int id = 0; id < 2; id++) {
      nodes.add(new IpcNode(directoryOf(id), termBytes()));
    }
    ends = List.of(nodes.get(0).connect(neighbour(1)), nodes.get(1).connect(neighbour(0)));
    return ends;
  }

  @Test
  void closingFreesTheLogOfANeighbourThatNeverClosesItsEnd() throws Exception {
    File logs = directoryOf(0).resolve("publications").toFile();
    advance();
    assertThat(logs).isNotEmptyDirectory();
    ends.getFirst().close();
    Eventually.until(
        "the log is gone",
        () -> {
          nodes.getFirst().service(_ -> {});
          Thread.sleep(10);
          return logs.list().length == 0;
        });
  }

  @Override
  void advance() {
    nodes.forEach(node -> node.service(_ -> {}));
  }

  @Override
  void release() {
    nodes.forEach(IpcNode::close);
  }

  private IpcNode.Neighbour neighbour(int id) {
    return new IpcNode.Neighbour(id, 1 - id, directoryOf(id), () -> true, new Silent());
  }

  private Path directoryOf(int id) {
    return directory.resolve("node-" + id);
  }
}
