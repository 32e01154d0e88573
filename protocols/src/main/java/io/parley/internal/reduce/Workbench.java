package io.parley.internal.reduce;

import io.parley.internal.layout.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's arrays for reducing. Operands pass through them in strips that stay in the nearest
 * cache, so that one vectorised loop serves every layout and kind of memory.
 */
public final class Workbench {
  /** Also the largest operand. */
  public static final int STRIP_BYTES = 8192;

  /** Enough for a tree over 64 operands. */
  private static final int STRIPS_PER_TYPE = 8;

  /** Made at first use. */
  private final @Nullable Strip[] strips = new Strip[STRIPS_PER_TYPE * ElementType.values().length];

  Strip left(ElementType type) {
    return strip(type, 0);
  }

  Strip right(ElementType type) {
    return strip(type, 1);
  }

  public Strip strip(ElementType type, int number) {
    int index = STRIPS_PER_TYPE * type.code() + number;
    Strip strip = strips[index];
    if (strip == null) {
      strip = Strip.of(type, STRIP_BYTES / type.bytes());
      strips[index] = strip;
    }
    return strip;
  }
}
