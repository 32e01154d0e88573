package io.parley.internal.rdma.fabric;

import io.parley.internal.linux.Libc;

/** A libfabric call failed. */
final class FabricException extends Exception {
  static final int EPERM = 1;
  static final int EAGAIN = 11;
  static final int ENOMEM = 12;
  static final int ENOSYS = 38;
  static final int ENODATA = 61;
  static final int FI_EAVAIL = 259;
  static final int FI_ENOKEY = 266;

  /** Below this, libfabric's error numbers are the system's. */
  private static final int FI_ERRNO_OFFSET = 256;

  private static final long serialVersionUID = 1;

  final int error;

  FabricException(String call, int error) {
    super(call + ": " + describe(error));
    this.error = error;
  }

  /** Passes on a result that is not a negated error number. */
  static int check(String call, long result) throws FabricException {
    int status = (int) result;
    if (status < 0) {
      throw new FabricException(call, -status);
    }
    return status;
  }

  static String describe(int error) {
    return error < FI_ERRNO_OFFSET ? Libc.describe(error) : "libfabric error " + error;
  }

  /** How the kernel refuses to pin more pages. */
  boolean suggestsMemlock() {
    return error == ENOMEM || error == EPERM;
  }
}
