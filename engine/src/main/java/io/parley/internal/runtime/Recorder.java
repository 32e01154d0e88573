package io.parley.internal.runtime;

import io.parley.internal.group.Failure;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Transport;
import io.parley.internal.request.Observer;
import io.parley.internal.request.PeerOperation;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Logs an endpoint's events, and gives them to the Flight Recorder once that has been started. */
sealed class Recorder implements Observer permits Tracer {
  private static final Logger LOG = LoggerFactory.getLogger(Recorder.class);

  @Name("io.parley.Connect")
  @Label("Channel connected")
  @Category("Parley")
  @SuppressWarnings("unused") // The recorder reads the fields, here and below.
  static final class ConnectEvent extends Event {
    @Nullable String peer;
  }

  @Name("io.parley.Transfer")
  @Label("Message of several frames")
  @Category("Parley")
  @StackTrace(false)
  @SuppressWarnings("unused")
  static final class TransferEvent extends Event {
    @Nullable String peer;
    @Nullable String operation;
    @DataAmount long bytes;
    @Nullable String failure;
  }

  @Name("io.parley.Failure")
  @Label("Peer failed")
  @Category("Parley")
  @SuppressWarnings("unused")
  static final class FailureEvent extends Event {
    @Nullable String peer;
    @Nullable String cause;
  }

  private final Transport transport;
  private final Level deathLevel;

  /** In a job, whoever started it names a rank that died, so that needs no warning. */
  Recorder(Transport transport, Level deathLevel) {
    this.transport = transport;
    this.deathLevel = deathLevel;
  }

  @Override
  public void connected(int peer) {
    LOG.debug("Connected to {}", transport.nameOf(peer));
    if (FlightRecorder.isInitialized()) {
      var event = new ConnectEvent();
      event.peer = transport.nameOf(peer);
      event.commit();
    }
  }

  @Override
  public void departed(Departure departure) {
    LOG.atLevel(departure.dead() ? deathLevel : Level.DEBUG)
        .log("Lost {}, which {}", transport.nameOf(departure.peer()), departure.cause());
    if (departure.dead() && FlightRecorder.isInitialized()) {
      var event = new FailureEvent();
      event.peer = transport.nameOf(departure.peer());
      event.cause = departure.cause();
      event.commit();
    }
  }

  @Override
  public void transferring(PeerOperation request) {
    if (FlightRecorder.isInitialized()) {
      var event = new TransferEvent();
      event.begin();
      request.listen(
          _ -> {
            Failure failure = request.failure();
            event.peer = transport.nameOf(request.peer());
            event.operation = request.describe();
            event.bytes = request.bytes();
            event.failure = failure == null ? null : failure.message();
            event.commit();
          });
    }
  }
}
