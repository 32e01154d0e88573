package io.parley.internal.launcher.remote;

import io.parley.internal.launcher.output.Output;
import io.parley.internal.launcher.process.Hostfile;
import io.parley.internal.launcher.process.JobSpec;
import io.parley.internal.launcher.process.Launch;
import io.parley.internal.launcher.process.Ranks;
import io.parley.internal.util.Hmac;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** Ranks on the hosts of a hostfile or an allocation, each host's under an agent. */
public final class RemoteRanks implements Ranks {
  final Launch launch;
  final JobSpec.Hosts hosts;
  final Output out;
  final Output err;

  /** No agent starts its ranks before this is known, so all exist by the time that one has news. */
  final CompletableFuture<String> firstAddress = new CompletableFuture<>();

  private final List<RemoteHost> agents = new CopyOnWriteArrayList<>();

  public RemoteRanks(Launch launch, JobSpec.Hosts hosts, Output out, Output err) {
    this.launch = launch;
    this.hosts = hosts;
    this.out = out;
    this.err = err;
  }

  @Override
  public void start(Listener listener) throws IOException {
    List<Hostfile.Share> shares = hosts.shares();
    var hostsByRank = new String[launch.spec().ranks()];
    for (Hostfile.Share share : shares) {
      share.ranks().forEach(rank -> hostsByRank[rank] = Integer.toString(agents.size()));
      agents.add(new RemoteHost(share, this, listener));
    }
    String secret = Hmac.newKey();
    for (int each = 0; each < shares.size(); each++) {
      int host = each;
      agents
          .get(host)
          .start(
              order -> {
                AgentProtocol.writeLaunch(order, launch);
                AgentProtocol.writeTexts(order, List.of(hostsByRank));
                AgentProtocol.writeTexts(order, shares.stream().map(Hostfile.Share::name).toList());
                order.writeInt(host);
                AgentProtocol.writeText(order, shares.get(host).address());
                AgentProtocol.writeText(order, secret);
              });
    }
  }

  @Override
  public void signal(String name) {
    agents.forEach(
        agent ->
            agent.tell(
                name,
                order -> {
                  order.writeByte(AgentProtocol.SIGNAL);
                  AgentProtocol.writeText(order, name);
                }));
  }

  @Override
  public void close() {
    agents.forEach(RemoteHost::askToStop);
    long deadlineNs = System.nanoTime() + RemoteHost.STOP_GRACE.toNanos();
    agents.forEach(agent -> agent.awaitEnd(deadlineNs));
  }

  void spread(RemoteHost from, int key, byte[] news) {
    agents.stream()
        .filter(agent -> agent != from)
        .forEach(agent -> agent.tell(key, AgentProtocol.news(key, news)));
  }
}
