package io.parley.internal.request;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Receives a message of any size into a new array. It claims the message before it knows the size,
 * so it takes its turn as any receive does, and no other can take the message meanwhile.
 */
public final class WholeReceive extends Operation {
  private final Probe claim;
  private Operation step;
  private byte[] bytes = {};

  public WholeReceive(Messenger messenger, Group group, int rank, int tag) {
    this.claim = new Probe(messenger, group, rank, tag, true);
    this.step = claim;
  }

  /** Once it has succeeded, this has the message's envelope. */
  public Probe claim() {
    return claim;
  }

  public byte[] bytes() {
    return bytes;
  }

  @Override
  public void start() {
    claim.owner = this;
    claim.listen(_ -> onClaimSettled());
    claim.start();
  }

  @Override
  public boolean cancel() {
    return claim.cancel();
  }

  @Override
  public List<PeerOperation> awaited() {
    return step.awaited();
  }

  @Override
  public String describe() {
    return "receive from " + claim.describeEnvelope();
  }

  private void onClaimSettled() {
    if (claim.hasEnded() && claim.failure() != null) {
      end(claim.failure());
    } else if (claim.hasEnded()) {
      claim.messenger.defer(this::receive);
    }
  }

  /** A message that does not fit is taken all the same, so that its sender does not wait. */
  private void receive() {
    Failure tooLarge = allocate();
    step = claim.receive(Layout.of(bytes), ElementType.BYTE);
    step.listen(receive -> end(tooLarge != null ? tooLarge : receive.failure()));
    step.start();
  }

  private @Nullable Failure allocate() {
    try {
      bytes = new byte[Math.toIntExact(claim.bytes())];
      return null;
    } catch (ArithmeticException | OutOfMemoryError tooLarge) {
      return Failure.of(
          "its " + claim.bytes() + " bytes are too many for the heap, or for an array", tooLarge);
    }
  }
}
