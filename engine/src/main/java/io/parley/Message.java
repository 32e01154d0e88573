package io.parley;

import io.parley.internal.layout.Layout;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Probe;
import io.parley.internal.runtime.Endpoint;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A message that {@link Communicator#nextMessage} or its like took out of the queue. Nobody else
 * can receive it, and its sender may be waiting until it is received.
 */
public final class Message {
  private final Endpoint endpoint;
  private final Operation probe;
  private final AtomicBoolean received = new AtomicBoolean();
  private final Runnable whenReceived;

  Message(Endpoint endpoint, Operation probe) {
    this(endpoint, probe, () -> {});
  }

  /** {@code whenReceived} runs under the lock. */
  Message(Endpoint endpoint, Operation probe, Runnable whenReceived) {
    this.whenReceived = whenReceived;
    this.endpoint = endpoint;
    this.probe = probe;
  }

  /** Its source, tag and full size. */
  public Status status() {
    return Outcomes.status(probe);
  }

  /**
   * Starts to receive it, as {@link Communicator#ireceive} would. Never blocks; the buffer belongs
   * to Parley until the request has ended.
   *
   * @throws IllegalStateException the second time
   */
  public Request ireceive(Buffer into) {
    Layout layout = into.writable();
    if (endpoint.isClosed()) {
      throw new IllegalStateException("the message's communicator is closed");
    }
    if (received.getAndSet(true)) {
      throw new IllegalStateException("the message, " + status() + ", was received before");
    }
    Operation receive =
        probe instanceof Probe claim ? claim.receive(layout, into.type) : new NoOperation();
    receive.listen(_ -> whenReceived.run());
    return new Request(endpoint, endpoint.start(receive));
  }
}
