package io.parley.internal.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Why an operation did not succeed.
 *
 * @param rank the rank concerned, in the operation's group, or -1
 */
public record Failure(Kind kind, int rank, String message, @Nullable Throwable cause) {
  public static final Failure CANCELLED = new Failure(Kind.CANCELLED, -1, "it was cancelled");

  public static final Failure CLOSED =
      new Failure(Kind.CANCELLED, -1, "the communicator was closed");

  /** One for each exception that users can tell apart. */
  public enum Kind {
    PEER_FAILED,
    TRUNCATED,
    TYPE_MISMATCH,
    CANCELLED,
    MISMATCH,
    DEADLINE,
    REVOKED,

    OTHER
  }

  public Failure(Kind kind, int rank, String message) {
    this(kind, rank, message, null);
  }

  public static Failure of(String message, Throwable cause) {
    return new Failure(Kind.OTHER, -1, message, cause);
  }

  /** Reads the rest of a notice. */
  public static Failure decode(ByteBuffer notice) throws MalformedFrameException {
    String[] fields = UTF_8.decode(notice).toString().split(" ", 3);
    try {
      return new Failure(Kind.valueOf(fields[0]), Integer.parseInt(fields[1]), fields[2]);
    } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
      throw new MalformedFrameException("a notice names no failure");
    }
  }

  /** Fills the rest of a notice with kind, rank and as much of the message as fits, as text. */
  public ByteBuffer encode(ByteBuffer notice) {
    byte[] text = (kind + " " + rank + " " + message).getBytes(UTF_8);
    return notice.put(text, 0, Math.min(text.length, notice.remaining()));
  }

  public static Failure of(String message) {
    return new Failure(Kind.OTHER, -1, message);
  }
}
