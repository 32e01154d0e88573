package mpi;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;

/** Java serialization of the objects of a region. */
final class Serial {
  private Serial() {}

  static byte[] write(Region region) {
    return write((Object[]) region.compact());
  }

  static byte[] write(Object[] objects) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(objects);
    } catch (NotSerializableException failure) {
      throw new MPIException(
          "cannot send a "
              + failure.getMessage()
              + " as MPI.OBJECT; make it implement Serializable",
          failure);
    } catch (IOException failure) {
      throw new MPIException("cannot serialize the objects: " + failure, failure);
    }
    return bytes.toByteArray();
  }

  static Object[] read(byte[] bytes, int offset, int length) {
    try (var in = new RankInput(new ByteArrayInputStream(bytes, offset, length))) {
      return (Object[]) in.readObject();
    } catch (IOException | ClassNotFoundException failure) {
      throw new MPIException("cannot deserialize the objects: " + failure, failure);
    }
  }

  static void read(byte[] bytes, Region into) {
    store(read(bytes, 0, bytes.length), into);
  }

  static void store(Object[] objects, Region into) {
    if (objects.length > into.elements()) {
      throw new MPIException(
          objects.length + " objects came, but the receive has room for " + into.elements());
    }
    Class<?> arrayType = into.array().getClass();
    for (Object object : objects) {
      if (object != null && !arrayType.getComponentType().isInstance(object)) {
        throw new MPIException(
            "a %s came, which a %s cannot hold"
                .formatted(object.getClass().getTypeName(), arrayType.getTypeName()));
      }
    }
    into.fillFrom(objects, objects.length);
  }

  /** Asks this package's loader first: it is the rank's own, whichever thread calls. */
  private static final class RankInput extends ObjectInputStream {
    RankInput(InputStream in) throws IOException {
      super(in);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass type)
        throws IOException, ClassNotFoundException {
      try {
        return super.resolveClass(type);
      } catch (ClassNotFoundException _) {
        return Class.forName(type.getName(), false, Thread.currentThread().getContextClassLoader());
      }
    }
  }
}
