package io.parley.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.internal.protocol.Expectation;
import io.parley.internal.protocol.Failure;
import io.parley.internal.protocol.Group;
import io.parley.internal.protocol.Observer;
import io.parley.internal.protocol.Operation;
import io.parley.internal.protocol.PeerOperation;
import io.parley.internal.protocol.Receive;
import io.parley.internal.protocol.Send;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a rank's operations as Chrome trace events, one on each line, for the launcher to join. A
 * receive has a nested span from its match on, which is the transfer.
 */
final class Tracer implements Observer {
  private static final Logger LOG = LoggerFactory.getLogger(Tracer.class);
  private static final AtomicLong SPANS = new AtomicLong();

  private final int rank;

  /**
   * Unbuffered, since a killed rank's last events matter most; and no channel, which an interrupt
   * would close.
   */
  private final OutputStream out;

  /** Added to {@link System#nanoTime}, it gives a time that ranks on other hosts can compare. */
  private final long epochNs =
      ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()) - System.nanoTime();

  private final IdentityHashMap<Operation, Span> open = new IdentityHashMap<>();
  private boolean failed;

  private static final class Span {
    final long id;
    final String name;
    boolean transferring;

    Span(long id, String name) {
      this.id = id;
      this.name = name;
    }
  }

  Tracer(Path directory, int rank) {
    this.rank = rank;
    Path file = directory.resolve("rank-" + rank);
    try {
      // Appended to, since a rank may also call Parley.run.
      this.out = new FileOutputStream(file.toFile(), true);
    } catch (IOException failure) {
      throw new UncheckedIOException(
          "cannot write the trace; every host must see " + directory, failure);
    }
    write(
        "{\"ph\":\"M\",\"pid\":"
            + rank
            + ",\"name\":\"process_name\",\"args\":{\"name\":\"rank "
            + rank
            + "\"}}");
  }

  @Override
  public void started(PeerOperation operation) {
    String verb =
        operation instanceof Send ? "send" : operation instanceof Receive ? "receive" : "probe";
    begin(operation, Group.isInternal(operation.context()) ? "internal " + verb : verb);
  }

  @Override
  public void startedCollective(Operation collective) {
    begin(collective, collective.describe());
    collective.listen(_ -> end(collective, "", collective.failure()));
  }

  @Override
  public void matched(Expectation consumer, @Nullable Object claim, long sendId) {
    Span span = open.get(consumer);
    if (span != null && consumer instanceof Receive) {
      span.transferring = true;
      event(
          'b', span, "transfer", "\"protocol\":" + (sendId == 0 ? "\"eager\"" : "\"rendezvous\""));
    }
  }

  @Override
  public void ended(PeerOperation operation, @Nullable Failure failure) {
    end(
        operation,
        "\"peer\":"
            + operation.rank()
            + ",\"tag\":"
            + operation.tag()
            + ",\"bytes\":"
            + operation.bytes()
            + ",",
        failure);
  }

  @Override
  public void closed() {
    try {
      out.close();
    } catch (IOException failure) {
      giveUp(failure);
    }
    failed = true;
  }

  private void begin(Operation operation, String name) {
    var span = new Span(SPANS.incrementAndGet(), name);
    open.put(operation, span);
    event('b', span, name, "\"call\":" + quote(operation.describe()));
  }

  private void end(Operation operation, String fields, @Nullable Failure failure) {
    Span span = requireNonNull(open.remove(operation));
    if (span.transferring) {
      event('e', span, "transfer", "");
    }
    event(
        'e',
        span,
        span.name,
        fields + "\"outcome\":" + quote(failure == null ? "done" : failure.message()));
  }

  private void event(char phase, Span span, String name, String fields) {
    long nowNs = epochNs + System.nanoTime();
    write(
        "{\"ph\":\""
            + phase
            + "\",\"cat\":\"parley\",\"name\":\""
            + name
            + "\",\"pid\":"
            + rank
            + ",\"tid\":0,\"id2\":{\"local\":\""
            + span.id
            + "\"},\"ts\":"
            + nowNs / 1000
            + "."
            + Long.toString(1000 + nowNs % 1000).substring(1)
            + ",\"args\":{"
            + fields
            + "}}");
  }

  private void write(String line) {
    try {
      if (!failed) {
        out.write((line + "\n").getBytes(UTF_8));
      }
    } catch (IOException failure) {
      giveUp(failure);
    }
  }

  private void giveUp(IOException failure) {
    failed = true;
    LOG.warn("The trace of rank {} is cut short", rank, failure);
  }

  private static String quote(String text) {
    return text.chars()
        .mapToObj(
            c ->
                c < ' ' || c > '~' || c == '"' || c == '\\'
                    ? "\\u" + HexFormat.of().toHexDigits((char) c)
                    : Character.toString(c))
        .collect(Collectors.joining("", "\"", "\""));
  }
}
