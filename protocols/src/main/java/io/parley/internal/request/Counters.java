package io.parley.internal.request;

import io.parley.internal.remote.Walk;

/** Payload bytes that an endpoint sent or received, by protocol, and what it holds now. */
public final class Counters {
  long eagerBytes;
  long streamedBytes;
  long getBytes;
  long putBytes;
  long unexpectedBytes;
  int openRequests;
  long slotWaits;

  /** For gets and puts that belong to no message. */
  public void countMoved(Walk.Direction direction, long bytes) {
    switch (direction) {
      case GET -> getBytes += bytes;
      case PUT -> putBytes += bytes;
    }
  }
}
