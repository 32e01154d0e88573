package io.parley.internal.util;

import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import org.apache.pekko.util.ByteString;

/** Pekko's immutable bytes, as memory. */
public final class ByteStrings {
  private ByteStrings() {}

  /** Read-only, and with no copy. */
  public static Layout layoutOf(ByteString bytes) {
    var parts = new ArrayList<Layout>();
    bytes.getByteBuffers().forEach(part -> parts.add(Layout.of(MemorySegment.ofBuffer(part))));
    return Layout.concat(parts);
  }
}
