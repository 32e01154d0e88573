package io.parley.internal.net;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * A connection whose two ends have proved themselves, and what they agreed on.
 *
 * @param udp the way for frames, unless they take the pipe
 */
record Connection(int peer, Pipe pipe, @Nullable Datagrams udp) {
  /** The secrets name each direction's stream. */
  record Datagrams(InetSocketAddress address, int pathMtu, long outbound, long inbound) {}
}
