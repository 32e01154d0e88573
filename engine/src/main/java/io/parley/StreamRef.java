package io.parley;

import com.fasterxml.jackson.annotation.JsonValue;
import io.parley.internal.bulk.StreamKey;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a stream that a node has on {@linkplain Parley#offer(Source) offer}, for one reader.
 * It travels as a {@link BulkRef} does.
 */
public final class StreamRef {
  final StreamKey key;

  StreamRef(StreamKey key) {
    this.key = key;
  }

  /** Jackson finds this constructor by itself. */
  StreamRef(String text) {
    this(StreamKey.decode(text));
  }

  /**
   * Reads what {@link #encode} wrote.
   *
   * @throws IllegalArgumentException for other text
   */
  public static StreamRef decode(String text) {
    return new StreamRef(text);
  }

  /** Text that is safe in JSON and URLs. It gives access, so keep it out of logs. */
  @JsonValue
  public String encode() {
    return key.encode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StreamRef that && key.equals(that.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    return "a stream at " + key.owner();
  }
}
