package io.parley.internal.rdma.fabric;

import java.util.HashSet;
import java.util.Set;

/**
 * A software provider's initiator, in a domain of its own so that it can be left behind.
 *
 * <p>In libfabric 1.17, closing an endpoint that has received part of a read crashes "tcp" and
 * leaves the domain of "net" unusable. But these providers move data only when their domain is
 * polled, so never polling it again takes the read back just as well. That leaks the endpoint,
 * which happens only when a peer stalls in the middle of a get.
 */
final class IsolatedEndpoint implements FabricEndpoint {
  private final Domain domain;
  private final FabricEndpoint endpoint;
  private final Set<Long> postedReads = new HashSet<>();

  IsolatedEndpoint(Domain domain, FabricEndpoint endpoint) {
    this.domain = domain;
    this.endpoint = endpoint;
  }

  @Override
  public byte[] name() {
    return endpoint.name();
  }

  @Override
  public long insert(byte[] name) throws FabricException {
    return endpoint.insert(name);
  }

  @Override
  public boolean post(Rma rma, long descriptor, long peer, long context) throws FabricException {
    boolean posted = endpoint.post(rma, descriptor, peer, context);
    if (posted && !rma.write()) {
      postedReads.add(context);
    }
    return posted;
  }

  @Override
  public void poll(Completions completions) throws FabricException {
    endpoint.poll(
        (context, error) -> {
          postedReads.remove(context);
          completions.completed(context, error);
        });
  }

  @Override
  public void close() {
    if (postedReads.isEmpty()) {
      endpoint.close();
      domain.close();
    }
  }
}
