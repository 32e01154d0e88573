package io.parley.internal.protocol;

/** Payload bytes that an endpoint sent or received, by protocol, and what it holds now. */
final class Counters {
  long eagerBytes;
  long streamedBytes;
  long getBytes;
  long putBytes;
  long unexpectedBytes;
  int openRequests;
}
