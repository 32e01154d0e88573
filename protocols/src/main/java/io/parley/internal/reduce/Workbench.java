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

  /** Two for each element type, made at first use. */
  private final @Nullable Strip[] strips = new Strip[2 * ElementType.values().length];

  Strip left(ElementType type) {
    return strip(type, 0);
  }

  Strip right(ElementType type) {
    return strip(type, 1);
  }

  private Strip strip(ElementType type, int side) {
    int index = 2 * type.code() + side;
    Strip strip = strips[index];
    if (strip == null) {
      strip = Strip.of(type, STRIP_BYTES / type.bytes());
      strips[index] = strip;
    }
    return strip;
  }
}
