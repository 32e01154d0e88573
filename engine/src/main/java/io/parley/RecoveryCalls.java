package io.parley;

import io.parley.internal.agreement.Agreement;
import io.parley.internal.agreement.Agreements;
import io.parley.internal.group.Group;

/** Checks that a communicator can agree or shrink, and builds those operations. */
final class RecoveryCalls {
  private final Agreements agreements;
  private final Group group;
  private final FoundingCalls foundings;

  RecoveryCalls(Agreements agreements, Group group, FoundingCalls foundings) {
    this.agreements = agreements;
    this.group = group;
    this.foundings = foundings;
  }

  Agreement<?> agree(int flags) {
    checkSize();
    return agreements.agree(flags);
  }

  Agreement<Communicator> shrink() {
    checkSize();
    return agreements.shrink(foundings::communicatorOf);
  }

  private void checkSize() {
    if (group.size() > Agreements.MAX_RANKS) {
      throw new IllegalArgumentException(
          "at most " + Agreements.MAX_RANKS + " ranks can agree or shrink, not " + group.size());
    }
  }
}
