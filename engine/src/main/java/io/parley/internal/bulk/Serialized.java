package io.parley.internal.bulk;

import io.parley.internal.cluster.Refusal;
import java.io.NotSerializableException;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.serialization.DisabledJavaSerializer;
import org.apache.pekko.serialization.Serialization;
import org.apache.pekko.serialization.SerializationExtension;
import org.apache.pekko.serialization.Serializer;
import org.apache.pekko.serialization.Serializers;

/**
 * An object as one of an actor system's serializers wrote it. Every failure is a {@link Refusal}.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and a copy would be of gigabytes.
public record Serialized(int serializer, String manifest, byte[] bytes) {
  public static Serialized of(Object value, ActorSystem system) {
    Serialization serialization = SerializationExtension.get(system);
    String type = value.getClass().getName();
    try {
      Serializer serializer = serialization.findSerializerFor(value);
      if (serializer instanceof DisabledJavaSerializer) {
        throw new NotSerializableException("Java serialization is off");
      }
      return new Serialized(
          serializer.identifier(),
          Serializers.manifestFor(serializer, value),
          serialization.serialize(value).get());
    } catch (OutOfMemoryError tooLarge) {
      throw new Refusal(
          "a " + type + " is too large to serialize, for the heap or for an array of 2 GiB",
          tooLarge);
    } catch (Exception | StackOverflowError failure) {
      throw new Refusal(
          "a %s cannot be serialized, under pekko.actor.serialization-bindings".formatted(type),
          failure);
    }
  }

  public Object read(ActorSystem system) {
    try {
      return SerializationExtension.get(system).deserialize(bytes, serializer, manifest).get();
    } catch (Exception | LinkageError | VirtualMachineError failure) {
      throw new Refusal(
          "serializer " + serializer + " cannot read its \"" + manifest + "\"", failure);
    }
  }
}
