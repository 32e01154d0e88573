package io.parley.internal.aeron;

import static java.util.Objects.requireNonNull;

import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.util.HashMap;
import java.util.Map;
import org.agrona.ErrorHandler;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.AgentRunner;
import org.agrona.concurrent.CompositeAgent;

/**
 * A driver's three agents, for a caller to run one by one. Aeron's own mode without threads runs
 * all three at each step, which would put two system calls and the conductor on every message's
 * path.
 */
final class DriverAgents {
  private final Map<String, Agent> byRole = new HashMap<>();

  /**
   * Makes the driver hand over its agents as it is launched, in place of starting their threads.
   */
  MediaDriver.Context takeFrom(MediaDriver.Context context) {
    return context
        .threadingMode(ThreadingMode.DEDICATED)
        .senderThreadFactory(runner -> take("sender", runner))
        .receiverThreadFactory(runner -> take("receiver", runner))
        .conductorThreadFactory(runner -> take("conductor", runner));
  }

  Agent sender() {
    return requireNonNull(byRole.get("sender"));
  }

  Agent receiver() {
    return requireNonNull(byRole.get("receiver"));
  }

  Agent conductor() {
    return requireNonNull(byRole.get("conductor"));
  }

  /** Starts all three. Called once, after the launch. */
  AgentInvoker start(ErrorHandler errors) {
    var all = new AgentInvoker(errors, null, new CompositeAgent(sender(), receiver(), conductor()));
    all.start();
    return all;
  }

  private Thread take(String role, Runnable runner) {
    byRole.put(role, ((AgentRunner) runner).agent());
    return Thread.ofVirtual().unstarted(() -> {});
  }
}
