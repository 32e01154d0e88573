package io.parley.internal.wire;

/** What a frame means. Each constant lists the {@link Header} fields that it uses. */
public enum FrameKind {
  /** The first frame of a channel. tag: wire version; total: credit; payload: memory addresses. */
  HELLO(0),
  /**
   * An envelope and data. total: the message's size, if {@link #MORE} frames follow; origin: the
   * send, if it was deferred.
   */
  EAGER(1),
  /** The next piece of the last eager message. offset: its position. */
  MORE(2),
  /** An envelope alone. total: size; origin: the send; payload: segments to get from, if any. */
  ANNOUNCE(3),
  /**
   * The receiver has matched. It gets the bytes before offset, and asks for those from offset to
   * total. target: the send; origin: the receive; payload: segments to put into, if any.
   */
  ACCEPT(4),
  /** The sender's thread is busy, so the receiver should get everything. target: the receive. */
  DECLINE(5),
  /**
   * Streamed data, believed only at {@link #CONFIRM}. target: the receive; offset: its position.
   */
  DATA(6),
  /** The receiver has got the first total bytes. target: the send; origin: the receive. */
  FETCHED(7),
  /** The sender's share is moved and its memory was alive throughout. target: the receive. */
  CONFIRM(8),
  /** The sender would like to cancel. Envelope as announced; origin: the send. */
  WITHDRAW(9),
  /** The announcement was withdrawn unmatched. target: the send. */
  WITHDRAWN(10),
  /**
   * A transfer failed. target: the request, or 0 for the last eager message; origin: a request that
   * wants an abort in reply or, with target 0, a deferred send that has failed; payload: why.
   */
  ABORT(11),
  /** Eager data was consumed. total: the credit returned. */
  CREDIT(12),
  /** The last frame of a channel, and the answer to one. */
  BYE(13),
  /** A word between the owners of a context, which they encode themselves. context; payload. */
  NOTICE(14),
  /** A deferred message is matched, so its data need not wait for credit. target: the send. */
  DEMAND(15);

  private static final FrameKind[] BY_CODE = values();

  final int code;

  FrameKind(int code) {
    this.code = code;
  }

  /** Whether it concerns no message. */
  public boolean isAboutTheChannel() {
    return this == HELLO || this == CREDIT || this == BYE;
  }

  static FrameKind ofCode(int code) throws MalformedFrameException {
    if (code >= BY_CODE.length) {
      throw new MalformedFrameException("unknown frame kind " + code);
    }
    return BY_CODE[code];
  }
}
