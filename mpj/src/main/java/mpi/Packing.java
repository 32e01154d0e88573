package mpi;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Regions as bytes. Numbers lie as in memory, and each object follows its length. */
final class Packing {
  private Packing() {}

  static int size(int count, Datatype type) {
    if (type.element == Element.OBJECT) {
      throw new MPIException(
          "the packed size of MPI.OBJECT depends on the objects; choose a size yourself");
    }
    long elements = MPIException.checkCount("number of elements", (long) count * type.Size());
    return MPIException.checkCount("packed size", elements * type.element.bytes);
  }

  /** Returns the position after what it wrote. */
  static int pack(Region from, byte[] into, int position) {
    if (from.holdsObjects()) {
      int next = position;
      for (Object object : (Object[]) from.compact()) {
        byte[] bytes = Serial.write(new Object[] {object});
        int end = end(into, next, (long) Integer.BYTES + bytes.length);
        ByteBuffer.wrap(into).position(next).putInt(bytes.length).put(bytes);
        next = end;
      }
      return next;
    }
    int end = end(into, position, size(from.count(), from.type()));
    if (end > position) {
      MemorySegment.copy(
          from.numbers(),
          0,
          MemorySegment.ofArray(into),
          from.type().element.layout(),
          position,
          from.elements());
    }
    return end;
  }

  /** Returns the position after what it read. */
  static int unpack(byte[] from, int position, Region into) {
    if (into.holdsObjects()) {
      var objects = new Object[into.elements()];
      int next = position;
      for (int i = 0; i < objects.length; i++) {
        int start = end(from, next, Integer.BYTES);
        next = end(from, start, ByteBuffer.wrap(from).getInt(next));
        objects[i] = Serial.read(from, start, next - start)[0];
      }
      Serial.store(objects, into);
      return next;
    }
    int end = end(from, position, size(into.count(), into.type()));
    Object numbers = into.newNumbers();
    MemorySegment.copy(
        MemorySegment.ofArray(from),
        into.type().element.layout(),
        position,
        numbers,
        0,
        into.elements());
    into.fillFromNumbers(numbers, into.elements());
    return end;
  }

  private static int end(byte[] packed, int position, long bytes) {
    if (position < 0 || bytes < 0 || position + bytes > packed.length) {
      throw new MPIException(
          "%s bytes at position %s lie outside a packing buffer of %s"
              .formatted(bytes, position, packed.length));
    }
    return (int) (position + bytes);
  }
}
