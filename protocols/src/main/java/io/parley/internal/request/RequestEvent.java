package io.parley.internal.request;

import io.parley.internal.group.Failure;
import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.wire.FrameKind;
import org.jspecify.annotations.Nullable;

/** What a request actor can be told. No event holds payload. */
sealed interface RequestEvent {
  /** What a sender's behaviours handle. */
  sealed interface ForSend extends RequestEvent {}

  /** What a receiver's behaviours handle. */
  sealed interface ForReceive extends RequestEvent {}

  /** Try again to release the buffer. */
  record Retry() implements RequestEvent {}

  /** The request cannot succeed, and its peer knows or is gone. */
  record Failed(Failure failure) implements ForSend, ForReceive {}

  /** The request cannot succeed, and its peer must be told. */
  record Faulted(String problem) implements ForSend, ForReceive {}

  /** The get or put has ended. */
  record Moved(@Nullable String problem) implements ForSend, ForReceive {}

  /** The last payload byte is in the link. */
  record Written() implements ForSend {}

  /** See {@link FrameKind#ACCEPT}. */
  record Accepted(
      long receiveId, long from, long to, boolean mayDecline, @Nullable RemoteSegments segments)
      implements ForSend {}

  record Fetched(long receiveId, long bytes) implements ForSend {}

  /** The receiver has dropped the announcement, unmatched. */
  record Refused(Failure failure) implements ForSend {}

  /** The receiver wants the data of a deferred send now. */
  record Demanded() implements ForSend {}

  /** The caller would like to cancel. */
  record Withdraw() implements ForSend {}

  record Announced(Announcement announcement) implements ForReceive {}

  /** The last byte of an eager message has come out of the link. */
  record Arrived() implements ForReceive {}

  record Declined() implements ForReceive {}

  record Confirmed() implements ForReceive {}
}
