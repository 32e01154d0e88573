package io.parley.samples.nodes;

import io.parley.BulkRef;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.serialization.SerializerWithStringManifest;

/** Stands in for an application's own serializer. A {@link BulkRef} field travels as its text. */
public final class WireSerializer extends SerializerWithStringManifest {
  private record Shape(List<RecordComponent> fields, Constructor<?> constructor) {}

  private final ExtendedActorSystem system;
  private final Map<String, Shape> shapes = new ConcurrentHashMap<>();

  public WireSerializer(ExtendedActorSystem system) {
    this.system = system;
  }

  @Override
  public int identifier() {
    return 7001;
  }

  @Override
  public String manifest(Object message) {
    return message.getClass().getName();
  }

  @Override
  public byte[] toBinary(Object message) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(bytes)) {
      for (RecordComponent field : shapeOf(manifest(message)).fields()) {
        write(out, field.getAccessor().invoke(message));
      }
    } catch (IOException | ReflectiveOperationException failure) {
      throw new IllegalArgumentException("cannot write a " + manifest(message), failure);
    }
    return bytes.toByteArray();
  }

  @Override
  public Object fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
    try (var in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      Shape shape = shapeOf(manifest);
      var values = new Object[shape.fields().size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = read(in, shape.fields().get(i).getType());
      }
      return shape.constructor().newInstance(values);
    } catch (IOException | ReflectiveOperationException | IllegalArgumentException failure) {
      throw new NotSerializableException("cannot read a " + manifest + ": " + failure);
    }
  }

  private void write(DataOutput out, Object value) throws IOException {
    switch (value) {
      case Integer number -> out.writeInt(number);
      case Long number -> out.writeLong(number);
      case BulkRef ref -> out.writeUTF(ref.encode());
      case ActorRef<?> actor -> out.writeUTF(resolver().toSerializationFormat(actor));
      default -> out.writeUTF((String) value);
    }
  }

  private Object read(DataInput in, Class<?> type) throws IOException {
    if (type == int.class) {
      return in.readInt();
    } else if (type == long.class) {
      return in.readLong();
    } else if (type == BulkRef.class) {
      return BulkRef.decode(in.readUTF());
    } else if (type == ActorRef.class) {
      return resolver().resolveActorRef(in.readUTF());
    }
    return in.readUTF();
  }

  private ActorRefResolver resolver() {
    return ActorRefResolver.get(Adapter.toTyped(system));
  }

  private Shape shapeOf(String className) {
    return shapes.computeIfAbsent(className, WireSerializer::inspect);
  }

  private static Shape inspect(String className) {
    try {
      Class<?> type = Class.forName(className, false, Wire.class.getClassLoader());
      if (!type.isRecord() || !Wire.class.isAssignableFrom(type)) {
        throw new IllegalArgumentException(className + " is not a Wire record");
      }
      RecordComponent[] fields = type.getRecordComponents();
      Arrays.stream(fields).forEach(field -> field.getAccessor().setAccessible(true));
      Constructor<?> constructor =
          type.getDeclaredConstructor(
              Arrays.stream(fields).map(RecordComponent::getType).toArray(Class<?>[]::new));
      constructor.setAccessible(true);
      return new Shape(List.of(fields), constructor);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalArgumentException(failure);
    }
  }
}
