package io.parley.internal.cluster;

import io.parley.internal.host.Hmac;
import io.parley.internal.host.ThisHost;
import io.parley.internal.layout.Layout;
import io.parley.internal.lending.Lending;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What a node has on offer. Thread-safe. */
public final class OpenOffers implements Lending.Offers {
  private record Offered(Claim whole, Layout data) {}

  private final Claim.Owner owner;
  private final Map<Long, Offered> offers = new ConcurrentHashMap<>();
  private final AtomicLong made = new AtomicLong();

  OpenOffers(NodeId self) {
    this.owner = new Claim.Owner(self, ThisHost.id(), ProcessHandle.current().pid());
  }

  public Claim open(Layout data) {
    Claim whole = Claim.toAll(owner, made.incrementAndGet(), Hmac.newKey(), data.bytes());
    offers.put(whole.offer(), new Offered(whole, data));
    return whole;
  }

  public void close(Claim whole) {
    offers.remove(whole.offer());
    // A fetch that saw the offer open must not have seen what the caller writes next.
    VarHandle.fullFence();
  }

  @Override
  public Lending.@Nullable Loan honour(ByteBuffer proof) {
    Claim claim = Claim.read(owner, proof);
    Offered offered = claim == null ? null : offers.get(claim.offer());
    if (claim == null || offered == null || !claim.descendsFrom(offered.whole)) {
      return null;
    }
    return new Lending.Loan(
        offered.data.slice(claim.firstByte(), claim.bytes()),
        () -> offers.containsKey(claim.offer()));
  }

  int count() {
    return offers.size();
  }
}
