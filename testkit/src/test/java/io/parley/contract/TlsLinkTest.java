package io.parley.contract;

class TlsLinkTest extends StreamLinkContract {
  TlsLinkTest() {
    super(Wire.TLS);
  }
}
