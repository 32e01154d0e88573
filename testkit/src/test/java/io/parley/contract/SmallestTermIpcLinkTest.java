package io.parley.contract;

import org.junit.jupiter.api.Tag;

/** Here a fragment cannot hold the longest frame that otherwise goes in the log. */
@Tag("long")
class SmallestTermIpcLinkTest extends IpcLinkTest {
  @Override
  int termBytes() {
    return 64 * 1024;
  }
}
