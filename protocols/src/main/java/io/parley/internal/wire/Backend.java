package io.parley.internal.wire;

/** The kinds of remote memory, with their codes on the wire. */
public enum Backend {
  IN_JVM(0, "in-jvm"),
  MAPPED(1, "mapped"),
  CMA(2, "cma"),
  LIBFABRIC(3, "libfabric");

  public final int code;
  private final String label;

  Backend(int code, String label) {
    this.code = code;
    this.label = label;
  }

  public static Backend ofCode(int code) throws MalformedFrameException {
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
