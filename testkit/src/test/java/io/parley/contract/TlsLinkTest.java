package io.parley.contract;

class TlsLinkTest extends NetworkLinkContract {
  TlsLinkTest() {
    super(Wire.TLS);
  }
}
