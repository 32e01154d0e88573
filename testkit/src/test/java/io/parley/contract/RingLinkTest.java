package io.parley.contract;

import io.parley.internal.host.InJvmHub;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import java.util.List;

class RingLinkTest extends LinkContract {
  @Override
  List<Link> open() throws LinkException {
    var hub = new InJvmHub(2);
    return List.of(hub.transportOf(0).connect(1), hub.transportOf(1).connect(0));
  }
}
