package io.parley.contract;

class UdpLinkTest extends NetworkLinkContract {
  UdpLinkTest() {
    super(Wire.UDP);
  }
}
