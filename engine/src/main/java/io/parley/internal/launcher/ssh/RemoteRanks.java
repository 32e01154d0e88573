package io.parley.internal.launcher.ssh;

import io.parley.internal.launcher.process.Hostfile;
import io.parley.internal.launcher.process.JobSpec;
import io.parley.internal.launcher.process.Launch;
import io.parley.internal.launcher.process.Ranks;
import io.parley.internal.settings.PortRange;
import io.parley.internal.util.Hmac;
import io.parley.internal.util.Threads;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** Ranks on the hosts of a hostfile, each host's under an agent. */
public final class RemoteRanks implements Ranks {
  private static final int INPUT_PIECE_BYTES = 64 * 1024;

  private final Launch launch;
  private final JobSpec.Hosts hosts;
  private final Output out;
  private final Output err;
  private final List<RemoteHost> agents = new CopyOnWriteArrayList<>();

  public RemoteRanks(Launch launch, JobSpec.Hosts hosts, Output out, Output err) {
    this.launch = launch;
    this.hosts = hosts;
    this.out = out;
    this.err = err;
  }

  @Override
  public void start(Listener listener) throws IOException {
    String secret = Hmac.newKey();
    var coordinator = new CompletableFuture<String>();
    List<String> names = hosts.shares().stream().map(Hostfile.Share::name).toList();
    for (Hostfile.Share share : hosts.shares()) {
      var agent =
          new RemoteHost(
              share, hosts.settings(), listener, out, err, coordinator, this::spreadPause);
      agents.add(agent);
      Threads.daemon(
          "parley-orders",
          () -> {
            agent.wire.send(order -> writeOrder(order, share, names, secret));
            agent.wire.startHeartbeat();
            String address = coordinator.join();
            agent.wire.send(AgentProtocol.START, order -> AgentProtocol.writeText(order, address));
            agent.startTellingPauses();
            if (share.ranks().contains(0)) {
              passInput(agent);
            }
          });
    }
  }

  @Override
  public void close() {
    agents.forEach(RemoteHost::askToStop);
    long deadlineNs = System.nanoTime() + RemoteHost.STOP_GRACE.toNanos();
    agents.forEach(agent -> agent.awaitEnd(deadlineNs));
  }

  private void spreadPause(int rank, long node) {
    agents.forEach(agent -> agent.notePause(rank, node));
  }

  private void writeOrder(DataOutput order, Hostfile.Share share, List<String> names, String secret)
      throws IOException {
    AgentProtocol.writeLaunch(order, launch);
    AgentProtocol.writeTexts(order, share.ranks().stream().map(String::valueOf).toList());
    AgentProtocol.writeTexts(order, names);
    AgentProtocol.writeText(order, secret);
    order.writeLong(hosts.settings().peerTimeout.toMillis());
    if (share.ranks().contains(0)) {
      PortRange ports = hosts.settings().ports;
      // The last, since the other ranks on that host take theirs from the first on.
      AgentProtocol.writeText(order, String.valueOf(ports.last()));
    }
  }

  /** A piece at a time, so that input which rank 0 does not read cannot hold up the heartbeat. */
  private static void passInput(RemoteHost agent) {
    var piece = new byte[INPUT_PIECE_BYTES];
    for (int read = 1; read > 0; agent.inputTaken.acquireUninterruptibly()) {
      try {
        read = Math.max(0, System.in.read(piece));
      } catch (IOException _) {
        read = 0;
      }
      int length = read;
      agent.wire.send(AgentProtocol.INPUT, order -> AgentProtocol.writeBytes(order, piece, length));
    }
  }
}
