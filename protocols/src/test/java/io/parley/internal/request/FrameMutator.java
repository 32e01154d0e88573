package io.parley.internal.request;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.parley.internal.layout.ElementType;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Reads a fuzzer's input as choices, and spoils or invents frames by them. */
final class FrameMutator {
  private final byte[] input;
  private int used;

  FrameMutator(byte[] input) {
    this.input = input;
  }

  boolean hasChoices() {
    return used < input.length;
  }

  /** Below a bound of at most 256; zero once the input is used up. */
  int choose(int bound) {
    return hasChoices() ? Byte.toUnsignedInt(input[used++]) % bound : 0;
  }

  <T> T oneOf(T[] choices) {
    return choices[choose(choices.length)];
  }

  byte[] arbitraryBytes() {
    var bytes = new byte[choose(80)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) choose(256);
    }
    return bytes;
  }

  /** A frame with a sound prefix, so that it gets past the decoder. */
  byte[] invent() {
    var frame = new Frame(oneOf(FrameKind.values()));
    frame.target = requestId();
    frame.origin = requestId();
    for (int changes = choose(4); changes > 0; changes--) {
      changeField(frame, new byte[0]);
    }
    return encode(frame);
  }

  byte[] withByteChanged(byte[] valid) {
    byte[] changed = valid.clone();
    changed[choose(Math.min(256, valid.length))] ^= (byte) (1 + choose(255));
    return changed;
  }

  byte[] withFieldChanged(byte[] valid) {
    var frame = new Frame(FrameKind.BYE);
    try {
      int headerBytes = frame.decode(MemorySegment.ofArray(valid), 0, valid.length);
      byte[] payload = Arrays.copyOfRange(valid, headerBytes, valid.length);
      changeField(frame.carry(payload), payload);
      return encode(frame);
    } catch (MalformedFrameException malformed) {
      throw new AssertionError("the engine wrote a malformed frame", malformed);
    }
  }

  static byte[] encode(Frame frame) {
    MemorySegment wire = MemorySegment.ofArray(new byte[frame.bytes()]);
    frame.copyTo(wire, 0);
    return wire.toArray(JAVA_BYTE);
  }

  private void changeField(Frame frame, byte[] payload) {
    switch (choose(12)) {
      case 0 -> frame.kind = oneOf(FrameKind.values());
      case 1 -> frame.type = oneOf(ElementType.values());
      case 2 -> frame.flags = choose(256);
      case 3 -> frame.context = near(frame.context);
      case 4 -> frame.tag = (int) near(frame.tag);
      case 5, 6 -> frame.total = near(frame.total);
      case 7 -> frame.offset = near(frame.offset);
      case 8 -> frame.target = requestId();
      case 9 -> frame.origin = requestId();
      case 10 -> frame.carry(Arrays.copyOf(payload, (int) (near(payload.length) & 0x7ff)));
      default -> frame.carry(arbitraryBytes());
    }
  }

  /** Bugs live at the edges: next to the true value, at zero, and around powers of two. */
  private long near(long value) {
    return switch (choose(5)) {
      case 0 -> value + choose(5) - 2;
      case 1 -> choose(16);
      case 2 -> value / 2;
      case 3 -> 100L * choose(256);
      default -> (1L << choose(64)) - choose(2);
    };
  }

  /** None, or an id that is likely to be in use. */
  private long requestId() {
    int choice = choose(64);
    return choice < 8 ? 0 : choice < 56 ? 1 + choice % 8 : choice - 47;
  }
}
