package io.parley.internal.bulk;

import io.parley.internal.layout.Layout;
import io.parley.internal.util.ByteStrings;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pekko.util.ByteString;

/** A stream's elements as one run of bytes: their number, each one's size, then their bytes. */
final class ElementBatch {
  static final int BYTES = 2 << 20;

  private static final int ELEMENT_OVERHEAD_BYTES = 64;

  private ElementBatch() {}

  static long weightOf(ByteString element) {
    return ELEMENT_OVERHEAD_BYTES + (long) element.size();
  }

  static Layout of(List<ByteString> elements) {
    ByteBuffer sizes =
        ByteBuffer.allocate(Integer.BYTES * (1 + elements.size())).putInt(elements.size());
    elements.forEach(element -> sizes.putInt(element.size()));
    return Layout.concat(
        Stream.concat(
                Stream.of(Layout.of(sizes.array())), elements.stream().map(ByteStrings::layoutOf))
            .toList());
  }

  /** Each is a copy, so that keeping one does not keep the rest. */
  static List<ByteString> elementsOf(byte[] batch) {
    ByteBuffer sizes = ByteBuffer.wrap(batch);
    int count = sizes.getInt();
    var elements = new ArrayList<ByteString>();
    for (int at = Integer.BYTES * (1 + count);
        elements.size() < count;
        at += elements.getLast().size()) {
      elements.add(ByteString.fromArray(batch, at, sizes.getInt()));
    }
    return elements;
  }
}
