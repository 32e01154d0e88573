package io.parley.contract;

import io.parley.internal.link.Link;
import io.parley.internal.net.Network;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** The contract of a link, between two networks on loopback. */
abstract class NetworkLinkContract extends LinkContract {
  private final Wire wire;
  private Hosts hosts;
  @TempDir Path directory;

  NetworkLinkContract(Wire wire) {
    this.wire = wire;
  }

  @Override
  final List<Link> open() {
    hosts = new Hosts(directory);
    Network near = hosts.open(0, wire.options());
    Network far = hosts.open(1, wire.options());
    return List.of(
        Hosts.call(near, 1, far.listenAddress()), Hosts.call(far, 0, near.listenAddress()));
  }

  @Override
  final void advance() {
    hosts.advance();
  }

  @Override
  final void release() {
    hosts.close();
  }
}
