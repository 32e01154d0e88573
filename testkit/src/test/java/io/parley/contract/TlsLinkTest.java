package io.parley.contract;

import org.junit.jupiter.api.Tag;

@Tag("long")
class TlsLinkTest extends StreamLinkContract {
  TlsLinkTest() {
    super(Wire.TLS);
  }
}
