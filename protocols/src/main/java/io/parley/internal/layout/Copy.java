package io.parley.internal.layout;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which Parley copies memory. Source and target must not overlap.
 *
 * <p>The JDK has a class of segment for each kind of memory, and one type profile for all callers.
 * In a program with several kinds, an access therefore makes virtual calls that cost several times
 * as much as a short copy. Worse, the optimising compiler of JDK 25 can drop stores from a loop
 * that writes to a segment of varying class. {@link MemorySegment#copyFrom} and the {@code copy}
 * without value layouts are such a loop, so the build forbids them.
 *
 * <p>A cast to a constant class cures both. So the loops are written once, in {@link CopyLoops},
 * and that class is loaded again for each pair of kinds, with those two as its constants.
 */
public abstract class Copy {
  private static final Class<?> NATIVE = MemorySegment.NULL.getClass();
  private static final Class<?>[] KINDS = {
    NATIVE,
    MemorySegment.ofArray(new double[0]).getClass(),
    MemorySegment.ofArray(new byte[0]).getClass(),
    MemorySegment.ofArray(new long[0]).getClass(),
    MemorySegment.ofArray(new int[0]).getClass(),
    MemorySegment.ofArray(new float[0]).getClass(),
    MemorySegment.ofArray(new short[0]).getClass(),
    MemorySegment.ofArray(new char[0]).getClass()
  };

  /** Each is loaded at first use. They have no state, so threads may race for it. */
  private static final @Nullable Copy[] BY_PAIR = new Copy[KINDS.length * KINDS.length];

  Copy() {}

  /** Copies so many bytes, from offset {@code in} to offset {@code out}. */
  public static void bytes(MemorySegment from, long in, MemorySegment to, long out, long bytes) {
    between(from, to).run(from, in, to, out, bytes);
  }

  static Copy between(MemorySegment from, MemorySegment to) {
    int pair = kindOf(from) * KINDS.length + kindOf(to);
    Copy copy = BY_PAIR[pair];
    return copy != null ? copy : load(pair);
  }

  abstract void run(MemorySegment from, long in, MemorySegment to, long out, long bytes);

  /** Copies so many blocks of so many bytes, which start a stride apart. */
  abstract void blocks(
      MemorySegment from,
      long in,
      long inStride,
      MemorySegment to,
      long out,
      long outStride,
      long bytes,
      int count);

  private static int kindOf(MemorySegment memory) {
    int kind = 0;
    // A mapped file's segment is of a subclass.
    if (!NATIVE.isInstance(memory)) {
      do {
        kind++;
      } while (KINDS[kind] != memory.getClass());
    }
    return kind;
  }

  private static Copy load(int pair) {
    List<Class<?>> kinds = List.of(KINDS[pair / KINDS.length], KINDS[pair % KINDS.length]);
    try (InputStream code = Copy.class.getResourceAsStream("CopyLoops.class")) {
      MethodHandles.Lookup loops =
          MethodHandles.lookup().defineHiddenClassWithClassData(code.readAllBytes(), kinds, true);
      Copy copy =
          (Copy) loops.findStaticVarHandle(loops.lookupClass(), "INSTANCE", Copy.class).get();
      BY_PAIR[pair] = copy;
      return copy;
    } catch (IOException | ReflectiveOperationException failure) {
      throw new LinkageError("cannot load " + CopyLoops.class.getName(), failure);
    }
  }
}
