package io.parley.internal.remote;

import io.parley.internal.wire.MalformedFrameException;

/** The kinds of {@link RemoteMemory}. */
public enum Backend {
  IN_JVM(0, "in-jvm"),
  MAPPED(1, "mapped"),
  CMA(2, "cma"),
  LIBFABRIC(3, "libfabric");

  final int code;
  private final String label;

  Backend(int code, String label) {
    this.code = code;
    this.label = label;
  }

  static Backend ofCode(int code) throws MalformedFrameException {
    for (Backend backend : values()) {
      if (backend.code == code) {
        return backend;
      }
    }
    throw new MalformedFrameException("unknown remote memory back end " + code);
  }

  @Override
  public String toString() {
    return label;
  }
}
