package io.parley.internal.launcher.output;

/** Takes a stream of ranks' output. */
@FunctionalInterface
public interface Output {
  void write(int rank, byte[] bytes, int length);
}
