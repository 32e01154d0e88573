package io.parley.contract;

import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import io.parley.internal.net.LinkIds;
import io.parley.internal.net.ListenAddress;
import io.parley.internal.net.Network;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;

/** A test's networks, all driven by its thread. */
final class Hosts implements AutoCloseable {
  private static final Map<Network, Integer> IDS = Collections.synchronizedMap(new WeakHashMap<>());

  /** The ids of the peers that any of them has admitted. */
  final List<Integer> arrivals = new ArrayList<>();

  private final List<Network> networks = new ArrayList<>();
  private final Path directory;
  private int opened;

  /** Wakes only when it is rung. */
  private static final class Bell implements Doorbell {
    private final Semaphore rings = new Semaphore(0);

    @Override
    public void ring() {
      rings.release();
    }

    @Override
    public void arm() {
      rings.drainPermits();
    }

    @Override
    public boolean sleep(long timeoutNs) {
      try {
        return rings.tryAcquire(timeoutNs, TimeUnit.NANOSECONDS);
      } catch (InterruptedException interrupt) {
        throw new AssertionError(interrupt);
      }
    }
  }

  Hosts(Path directory) {
    this.directory = directory;
  }

  static Link call(Network from, int peer, ListenAddress listenAddress) {
    return from.connect(
        LinkIds.of(IDS.get(from), peer, 0), () -> Optional.of(listenAddress), () -> false);
  }

  /** An end that only answers. */
  static Link expect(Network at, int peer) {
    return at.connect(LinkIds.of(IDS.get(at), peer, 0), Optional::empty, () -> false);
  }

  Network open(int id, Network.Options options) {
    var network = new Network(options, id, () -> directory.resolve("udp-" + opened++), new Bell());
    networks.add(network);
    IDS.put(network, id);
    return network;
  }

  void advance() {
    for (Network network : networks) {
      network.push();
      network.service(arrivals::add);
    }
  }

  @Override
  public void close() {
    CloseHelper.closeAll(networks);
    networks.clear();
  }
}
