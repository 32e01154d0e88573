package io.parley.internal.cluster;

import io.parley.internal.host.ThisHost;
import io.parley.internal.layout.Layout;
import io.parley.internal.lending.Lending;
import io.parley.internal.util.Hmac;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What a node has on offer. Thread-safe. */
public final class OpenOffers implements Lending.Offers {
  private record Offered(Capability whole, Layout data) {}

  private final Capability.Owner owner;
  private final Map<Long, Offered> offers = new ConcurrentHashMap<>();
  private final AtomicLong made = new AtomicLong();

  OpenOffers(NodeId self) {
    this.owner = new Capability.Owner(self, ThisHost.id(), ProcessHandle.current().pid());
  }

  public Capability open(Layout data) {
    Capability whole = Capability.toAll(owner, made.incrementAndGet(), Hmac.newKey(), data.bytes());
    offers.put(whole.offer(), new Offered(whole, data));
    return whole;
  }

  public void close(Capability whole) {
    offers.remove(whole.offer());
    // A fetch that saw the offer open must not have seen what the caller writes next.
    VarHandle.fullFence();
  }

  @Override
  public Lending.@Nullable Loan honour(ByteBuffer proof) {
    Capability capability = Capability.read(owner, proof);
    Offered offered = capability == null ? null : offers.get(capability.offer());
    if (capability == null || offered == null || !capability.descendsFrom(offered.whole)) {
      return null;
    }
    return new Lending.Loan(
        offered.data.slice(capability.firstByte(), capability.bytes()),
        () -> offers.containsKey(capability.offer()));
  }

  int count() {
    return offers.size();
  }
}
