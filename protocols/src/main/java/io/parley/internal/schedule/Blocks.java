package io.parley.internal.schedule;

import io.parley.internal.layout.Layout;
import java.util.ArrayList;
import java.util.List;

/** Lists of layouts, one for each rank. */
public final class Blocks {
  private Blocks() {}

  /** So many blocks, as equal as bytes allow. */
  public static List<Layout> cut(Layout whole, int count) {
    var blocks = new ArrayList<Layout>(count);
    long each = Math.ceilDiv(whole.bytes(), count);
    for (int i = 0; i < count; i++) {
      blocks.add(part(whole, i * each, each));
    }
    return blocks;
  }

  /** What there is of a range. */
  public static Layout part(Layout whole, long position, long length) {
    return whole.slice(position, Math.clamp(whole.bytes() - position, 0, length));
  }

  /** So many blocks as one layout, from {@code first} on and around the end. */
  public static Layout run(List<Layout> blocks, int first, int count) {
    var parts = new ArrayList<Layout>(count);
    for (int i = 0; i < count; i++) {
      parts.add(blocks.get((first + i) % blocks.size()));
    }
    return count == 1 ? parts.getFirst() : Layout.concat(parts);
  }

  public static long bytes(List<Layout> blocks) {
    long bytes = 0;
    for (Layout block : blocks) {
      bytes += block.bytes();
    }
    return bytes;
  }

  public static long longest(List<Layout> blocks) {
    long bytes = 0;
    for (Layout block : blocks) {
      bytes = Math.max(bytes, block.bytes());
    }
    return bytes;
  }

  public static boolean anyCoincide(List<Layout> some, List<Layout> others) {
    for (int i = 0; i < some.size(); i++) {
      if (some.get(i).bytes() > 0 && some.get(i).coincides(others.get(i))) {
        return true;
      }
    }
    return false;
  }
}
