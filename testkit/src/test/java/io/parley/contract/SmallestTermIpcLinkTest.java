package io.parley.contract;

/** Here a fragment cannot hold the longest frame that otherwise goes in the log. */
class SmallestTermIpcLinkTest extends IpcLinkTest {
  @Override
  int termBytes() {
    return 64 * 1024;
  }
}
