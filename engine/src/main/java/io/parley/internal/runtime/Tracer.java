package io.parley.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Transport;
import io.parley.internal.request.Expectation;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.request.Probe;
import io.parley.internal.request.Receive;
import io.parley.internal.request.Send;
import io.parley.internal.request.SlotWait;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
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
import org.slf4j.event.Level;

/**
 * Writes a rank's operations as Chrome trace events, one on each line, for the launcher to join. A
 * receive has a nested span from its match on, which is the transfer.
 */
final class Tracer extends Recorder {
  private static final Logger LOG = LoggerFactory.getLogger(Tracer.class);
  private static final AtomicLong SPANS = new AtomicLong();
  private static final String TITLE =
      """
      {"ph":"M","pid":%s,"name":"process_name","args":{"name":"rank %s"}}\
      """;
  private static final String EVENT =
      """
      {"ph":"%s","cat":"parley","name":"%s","pid":%s,"tid":0,"id2":{"local":"%s"},"ts":%s,\
      "args":{%s}}\
      """;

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

  Tracer(Transport transport, Level deathLevel, Path directory, int rank) {
    super(transport, deathLevel);
    this.rank = rank;
    Path file = directory.resolve("rank-" + rank);
    try {
      // Appended to, since a rank may also call Parley.run.
      this.out = new FileOutputStream(file.toFile(), true);
    } catch (IOException failure) {
      throw new UncheckedIOException(
          "cannot write the trace; every host must see " + directory, failure);
    }
    write(TITLE.formatted(rank, rank));
  }

  @Override
  public void sentAtOnce(
      Group group, long context, int to, int tag, Layout data, ElementType type) {
    Span span = begin(nameOf("send", context), "send to rank " + to + " with tag " + tag);
    end(span, fieldsOf(to, tag, data.bytes()), null);
  }

  @Override
  public void started(PeerOperation operation) {
    String verb =
        switch (operation) {
          case Send _ -> "send";
          case Receive _ -> "receive";
          case Probe _ -> "probe";
          case SlotWait _ -> "wait";
        };
    open.put(operation, begin(nameOf(verb, operation.context()), operation.describe()));
  }

  @Override
  public void startedCollective(Operation collective) {
    open.put(collective, begin(collective.describe(), collective.describe()));
    collective.listen(_ -> end(spanOf(collective), "", collective.failure()));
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
    end(spanOf(operation), fieldsOf(operation.rank(), operation.tag(), operation.bytes()), failure);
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

  private static String nameOf(String verb, long context) {
    return Group.isInternal(context) ? "internal " + verb : verb;
  }

  private static String fieldsOf(int peer, int tag, long bytes) {
    return "\"peer\":" + peer + ",\"tag\":" + tag + ",\"bytes\":" + bytes + ",";
  }

  private Span begin(String name, String call) {
    var span = new Span(SPANS.incrementAndGet(), name);
    event('b', span, name, "\"call\":" + quote(call));
    return span;
  }

  private Span spanOf(Operation ended) {
    return requireNonNull(open.remove(ended));
  }

  private void end(Span span, String fields, @Nullable Failure failure) {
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
    write(EVENT.formatted(phase, name, rank, span.id, BigDecimal.valueOf(nowNs, 3), fields));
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
