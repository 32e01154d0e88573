package io.parley;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.bulk.Serialized;
import io.parley.internal.cluster.Refusal;
import io.parley.internal.group.Failure;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import org.apache.pekko.actor.ActorSystem;

/**
 * Turns objects into messages and back. A message is the serializer's bytes, then a trailer. In a
 * collective, it may hold instead why its sender could not serialize the object.
 */
final class ObjectCodec {
  /** A message's last bytes, which tell it from one that holds no object. */
  private static final int OBJECT = 0xB10B_EC70;

  private static final int EXCUSE = OBJECT + 1;

  /** The sizes of the payload and the manifest, the serializer's id, and one of the above. */
  private static final int TRAILER_BYTES = 4 * Integer.BYTES;

  private final Function<Class<?>, ActorSystem> systems;

  /** {@code systems} gives the actor system whose serializers and class loader serve a type. */
  ObjectCodec(Function<Class<?>, ActorSystem> systems) {
    this.systems = systems;
  }

  /** Throws a {@link Refusal} whatever a serializer throws, so that other ranks can be told. */
  byte[] write(Object value) {
    String type = value.getClass().getTypeName();
    try {
      Serialized serialized = Serialized.of(value, systems.apply(value.getClass()));
      return join(serialized, type, OBJECT);
    } catch (Refusal refusal) {
      throw refusal;
    } catch (RuntimeException | Error failure) {
      throw new Refusal("a " + type + " cannot be serialized", failure);
    }
  }

  static byte[] excuse(String why) {
    return join(new Serialized(0, "", new byte[0]), why, EXCUSE);
  }

  /** The result shares nothing with the message. Throws {@link Refusal}. */
  <T> T read(byte[] message, Class<T> type, int from, int to) {
    String wanted = "rank " + to + " expects a " + type.getTypeName();
    int end = message.length - TRAILER_BYTES;
    if (end < 0) {
      throw noObject(from, message.length, wanted);
    }
    ByteBuffer trailer = ByteBuffer.wrap(message, end, TRAILER_BYTES);
    int payload = trailer.getInt();
    int manifest = trailer.getInt();
    int serializer = trailer.getInt();
    int mark = trailer.getInt();
    if ((mark != OBJECT && mark != EXCUSE)
        || (payload | manifest) < 0
        || payload > end - manifest) {
      throw noObject(from, message.length, wanted);
    }
    String label = new String(message, payload + manifest, end - payload - manifest, UTF_8);
    if (mark == EXCUSE) {
      throw new Refusal(wanted + ", but at rank " + from + " " + label);
    }
    String sent = "rank " + from + " sent a " + label;
    Object value;
    try {
      value =
          new Serialized(
                  serializer,
                  new String(message, payload, manifest, UTF_8),
                  Arrays.copyOf(message, payload))
              .read(systems.apply(type));
    } catch (RuntimeException | Error failure) {
      boolean explained = failure instanceof Refusal;
      throw new Refusal(
          new Failure(
              Failure.Kind.OTHER,
              from,
              sent
                  + " and "
                  + wanted
                  + ", but cannot read it: "
                  + (explained ? failure.getMessage() : failure),
              explained ? failure.getCause() : failure));
    }
    if (!type.isInstance(value)) {
      throw mismatch(from, sent + ", but " + wanted);
    }
    return type.cast(value);
  }

  private static Refusal noObject(int from, int bytes, String wanted) {
    return mismatch(
        from,
        "rank %s sent a buffer of %s bytes, but %s; use sendObject, or receive into a buffer"
            .formatted(from, bytes, wanted));
  }

  private static Refusal mismatch(int from, String message) {
    return new Refusal(new Failure(Failure.Kind.TYPE_MISMATCH, from, message));
  }

  private static byte[] join(Serialized serialized, String label, int mark) {
    byte[] payload = serialized.bytes();
    byte[] manifest = serialized.manifest().getBytes(UTF_8);
    byte[] text = label.getBytes(UTF_8);
    return ByteBuffer.allocate(
            Math.addExact(payload.length, manifest.length + text.length + TRAILER_BYTES))
        .put(payload)
        .put(manifest)
        .put(text)
        .putInt(payload.length)
        .putInt(manifest.length)
        .putInt(serialized.serializer())
        .putInt(mark)
        .array();
  }
}
