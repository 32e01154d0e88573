package io.parley.internal.launcher.remote;

import io.parley.internal.host.ThisHost;
import io.parley.internal.net.Addresses;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;

/** Chooses the address on which a host's ranks listen. */
final class HostAddress {
  private HostAddress() {}

  /**
   * For the first host: the one that it is told to bind, or else the one that faces the first of
   * these that is not loopback: its own name, another host's, the launcher. A name may be known
   * only to ssh or Slurm, and Debian maps a host's own to loopback.
   */
  static String ofFirst(String told, List<String> hosts) {
    InetAddress bound = told.isEmpty() ? null : Addresses.resolve(told, "parley.bind-address");
    if (bound != null && !bound.isAnyLocalAddress()) {
      return bound.getHostAddress();
    }
    Stream<String> launcher =
        Stream.of("SSH_CONNECTION", "SLURM_LAUNCH_NODE_IPADDR", "SLURM_SRUN_COMM_HOST")
            .map(name -> System.getenv().getOrDefault(name, "").replaceFirst(" .*", ""));
    for (String host : Stream.concat(hosts.stream().limit(4), launcher).toList()) {
      try {
        InetAddress own = Addresses.facing(InetAddress.getByName(host));
        if (!own.isLoopbackAddress() && !own.isAnyLocalAddress()) {
          return own.getHostAddress();
        }
      } catch (IOException | UncheckedIOException _) {
        // The next may do.
      }
    }
    return InetAddress.getLoopbackAddress().getHostAddress();
  }

  /** For any host, once the first has given its id and address. */
  static String facing(long firstId, String firstAddress) throws IOException {
    InetAddress first = InetAddress.getByName(firstAddress);
    if (first.isLoopbackAddress() && firstId != ThisHost.id()) {
      throw new IOException(
          "the job's first host found no address of its own but loopback; name it by its address,"
              + " or set PARLEY_BIND_ADDRESS there");
    }
    return firstId == ThisHost.id() ? firstAddress : Addresses.facing(first).getHostAddress();
  }
}
