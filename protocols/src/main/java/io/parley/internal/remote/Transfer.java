package io.parley.internal.remote;

import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One get or put between two segments. Records are reused: a back end drops it on completion. */
public class Transfer {
  /** The peer's key. */
  public long key;

  /** The first byte at the peer: its registration's address plus an offset. */
  public long address;

  /** This side's bytes, as many as are to move. */
  public MemorySegment local = MemorySegment.NULL;

  /** The registration that covers {@link #local}. */
  public @Nullable Registration registration;

  private final BiConsumer<Transfer, @Nullable String> onEnd;

  /** {@code onEnd} is given the problem, or null for success. */
  public Transfer(BiConsumer<Transfer, @Nullable String> onEnd) {
    this.onEnd = onEnd;
  }

  /** Makes a get from memory that this process can address. */
  public void fillFrom(MemorySegment source) {
    // Through a layout, so that a closed arena counts among its faults.
    Layout.of(source).pack(0, source.byteSize(), local, 0);
  }

  /** Makes a put into such memory. */
  public final void emptyInto(MemorySegment target) {
    Layout.of(local).pack(0, local.byteSize(), target, 0);
  }

  /** The problem is null if it succeeded. */
  public final void end(@Nullable String problem) {
    onEnd.accept(this, problem);
  }
}
