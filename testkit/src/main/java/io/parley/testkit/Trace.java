package io.parley.testkit;

import io.parley.testkit.internal.Exchange;
import io.parley.testkit.internal.Run;
import java.util.List;

/** What happened in a simulated run. */
public final class Trace {
  private final Run.Result result;

  Trace(Run.Result result) {
    this.result = result;
  }

  /** Equal for two runs that took the same steps at the same simulated times. */
  public long traceHash() {
    return result.hash();
  }

  /** The messages, one to a line: those received in the order of their matches, then the rest. */
  public List<String> messages() {
    return Exchange.messages(result);
  }

  /** The messages, faults, timeouts and cancels as a Mermaid sequence diagram. */
  public String mermaid() {
    return Exchange.mermaid(result);
  }
}
