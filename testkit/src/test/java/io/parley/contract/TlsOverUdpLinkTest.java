package io.parley.contract;

import org.junit.jupiter.api.Tag;

@Tag("long")
class TlsOverUdpLinkTest extends NetworkLinkContract {
  TlsOverUdpLinkTest() {
    super(Wire.TLS_OVER_UDP);
  }
}
