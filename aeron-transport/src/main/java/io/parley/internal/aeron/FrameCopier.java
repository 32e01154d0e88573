package io.parley.internal.aeron;

import io.parley.internal.link.FasterWay;
import io.parley.internal.wire.Frame;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Writes long frames through the caches or past them, whichever has lately been faster. Only one
 * run of memory can bypass them, so a scattered payload is packed first, and has a choice of its
 * own.
 */
final class FrameCopier {
  /** The reader pays for a bypass too, so the writer's gain must be clear. */
  private static final double HANDICAP = 1.3;

  private final Arena arena;
  private final FasterWay forContiguous = new FasterWay(HANDICAP, 0);
  private final FasterWay forScattered = new FasterWay(HANDICAP, 0);
  private @Nullable MemorySegment staging;

  FrameCopier(Arena arena) {
    this.arena = arena;
  }

  /** How much later the payload should lie than at this offset from some page's start. */
  int gapBefore(Frame frame, long offset) {
    MemorySegment payload = frame.contiguousPayload();
    return CacheBypass.gapBefore(payload == null ? staging() : payload, offset);
  }

  /** The payload has at most {@link CacheBypass#MAX_BYTES}. */
  void copy(Frame frame, MemorySegment to, long offset) {
    MemorySegment payload = frame.contiguousPayload();
    FasterWay choice = payload == null ? forScattered : forContiguous;
    boolean bypassing = choice.takesOther();
    long startNs = System.nanoTime();
    if (bypassing) {
      CacheBypass.copy(payload == null ? packed(frame) : payload, to, offset + frame.headerBytes());
      // Last, so that the wait for its cache line overlaps with that for the copy's last lines.
      frame.encode(to, offset, frame.payloadBytes());
    } else {
      frame.copyTo(to, offset);
    }
    choice.note(bypassing, frame.payloadBytes(), System.nanoTime() - startNs);
  }

  private MemorySegment packed(Frame frame) {
    frame.copyPayloadTo(staging(), 0);
    return staging().asSlice(0, frame.payloadBytes());
  }

  private MemorySegment staging() {
    if (staging == null) {
      staging = arena.allocate(CacheBypass.MAX_BYTES, BitUtil.CACHE_LINE_LENGTH);
    }
    return staging;
  }
}
