package io.parley.contract;

class TcpLinkTest extends StreamLinkContract {
  TcpLinkTest() {
    super(Wire.TCP);
  }
}
