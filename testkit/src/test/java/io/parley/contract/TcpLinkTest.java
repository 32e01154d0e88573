package io.parley.contract;

class TcpLinkTest extends NetworkLinkContract {
  TcpLinkTest() {
    super(Wire.TCP);
  }
}
