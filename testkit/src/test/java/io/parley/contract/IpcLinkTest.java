package io.parley.contract;

import io.parley.internal.aeron.IpcNode;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

class IpcLinkTest extends LinkContract {
  /** Small, so that the tests go round the log many times. */
  private static final int TERM_BYTES = 64 * 1024;

  private final List<IpcNode> nodes = new ArrayList<>();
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

  @Override
  List<Link> open() {
    for (int id = 0; id < 2; id++) {
      nodes.add(new IpcNode(id, directoryOf(id), TERM_BYTES));
    }
    return List.of(nodes.get(0).connect(neighbour(1)), nodes.get(1).connect(neighbour(0)));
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
    return new IpcNode.Neighbour(id, directoryOf(id), () -> true, new Silent());
  }

  private Path directoryOf(int id) {
    return directory.resolve("node-" + id);
  }
}
