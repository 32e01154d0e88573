package io.parley.internal.channel;

import io.parley.internal.wire.MalformedFrameException;

/** A channel's two accounts of unexpected data: what we may still send, and what the peer has. */
public final class Credit {
  /** Charged for each message, so that empty ones are bounded too. */
  static final int ENVELOPE_BYTES = 64;

  /** The most that a peer may declare: an unexpected message is held in one array. */
  public static final long MAX_BUDGET = 1L << 30;

  private final long budget;
  private long available;
  private long peerBudget;
  private long peerSpent;
  private long consumed;

  Credit(long budget) {
    this.budget = budget;
    this.available = budget;
  }

  boolean covers(long bytes) {
    return available >= bytes + ENVELOPE_BYTES;
  }

  /** Only for a message that it {@link #covers}. */
  void spend(long bytes) {
    available -= bytes + ENVELOPE_BYTES;
  }

  /** The message was never sent. */
  void refund(long bytes) {
    available += bytes + ENVELOPE_BYTES;
  }

  void returned(long credit) throws MalformedFrameException {
    if (credit > budget - available) {
      throw new MalformedFrameException("more credit was returned than was spent");
    }
    available += credit;
  }

  void peerDeclares(long declared) throws MalformedFrameException {
    if (declared > MAX_BUDGET) {
      throw new MalformedFrameException("a credit budget of " + declared + " bytes");
    }
    peerBudget = declared;
  }

  public void peerSpends(long bytes) throws MalformedFrameException {
    if (bytes > peerBudget - peerSpent - ENVELOPE_BYTES) {
      throw new MalformedFrameException("an eager message of " + bytes + " bytes had no credit");
    }
    peerSpent += bytes + ENVELOPE_BYTES;
  }

  /** Returns the credit to give back now, which is none until a quarter of the budget is due. */
  long consume(long bytes) {
    consumed += bytes + ENVELOPE_BYTES;
    if (consumed < peerBudget / 4) {
      return 0;
    }
    long due = consumed;
    peerSpent -= due;
    consumed = 0;
    return due;
  }

  /** What we have spent and not had back. */
  public long spent() {
    return budget - available;
  }

  /** What we have consumed and not yet given back. */
  public long owed() {
    return consumed;
  }
}
