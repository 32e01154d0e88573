package io.parley.internal.aeron;

import io.aeron.ErrorCode;
import io.aeron.exceptions.AeronException;
import io.aeron.exceptions.ChannelEndpointException;
import io.aeron.exceptions.ControlProtocolException;
import io.aeron.exceptions.DriverTimeoutException;
import io.aeron.exceptions.RegistrationException;
import java.util.HashSet;
import java.util.Set;
import org.agrona.ErrorHandler;
import org.agrona.concurrent.AgentTerminationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The error handler of one Aeron driver or client. Aeron goes on after any error, and its default
 * handler would exit the JVM. This one keeps the first error after which the agent cannot be
 * trusted, for its owner to fail with, and warns of the other real ones.
 */
final class AeronErrors implements ErrorHandler {
  private static final Logger LOG = LoggerFactory.getLogger(AeronErrors.class);

  /** An agent may meet the same error in every cycle, or a new one with every datagram. */
  private static final int MAX_WARNINGS = 16;

  /** Whose errors these are. */
  enum Source {
    /** It answers a failed command, and tries again what else fails. */
    DRIVER,
    /** Of this node's driver. An event that it drops is a link that never appears. */
    OWN_CLIENT,
    /** Of a neighbour's driver, which may shut down at any time. */
    NEIGHBOURS_CLIENT
  }

  private final Source source;
  private final Set<String> warned = new HashSet<>();
  private volatile @Nullable Throwable fatal;

  AeronErrors(Source source) {
    this.source = source;
  }

  @Override
  public synchronized void onError(Throwable error) {
    if (isExpected(error)) {
      LOG.debug("Aeron reported an event", error);
    } else if (isFatal(error)) {
      fatal = fatal == null ? error : fatal;
    } else if (warned.size() < MAX_WARNINGS && warned.add(error.toString())) {
      LOG.warn("Aeron reported an error, and goes on", error);
    }
  }

  @Nullable Throwable fatal() {
    return fatal;
  }

  /** For an agent that all of a node's links need. */
  void check() {
    Throwable error = fatal;
    if (error != null) {
      throw new IllegalStateException("Aeron failed: " + error, error);
    }
  }

  private boolean isExpected(Throwable error) {
    return switch (error) {
      case DriverTimeoutException _, AgentTerminationException _ ->
          source == Source.NEIGHBOURS_CLIENT;
      // Both ends of a link remove its publication, and one comes second.
      case ControlProtocolException refused -> refused.errorCode() == ErrorCode.UNKNOWN_PUBLICATION;
      case RegistrationException refused -> refused.errorCode() == ErrorCode.UNKNOWN_PUBLICATION;
      case AeronException notice -> notice.category() == AeronException.Category.WARN;
      default -> false;
    };
  }

  private boolean isFatal(Throwable error) {
    return switch (error) {
      case Error _, AgentTerminationException _ -> true;
      // The call that gave the command throws too, and fails its own link.
      case RegistrationException _, ChannelEndpointException _ -> false;
      default -> source != Source.DRIVER;
    };
  }
}
