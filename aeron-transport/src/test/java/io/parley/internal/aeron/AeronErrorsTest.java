package io.parley.internal.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.aeron.exceptions.AeronEvent;
import io.aeron.exceptions.DriverTimeoutException;
import io.parley.internal.aeron.AeronErrors.Source;
import java.io.IOException;
import org.agrona.concurrent.AgentTerminationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A real error fails what it breaks, and an expected one fails nothing. */
@Timeout(30)
class AeronErrorsTest {
  @Test
  void aNeighboursShutdownIsNoError() {
    var errors = new AeronErrors(Source.NEIGHBOURS_CLIENT);
    errors.onError(new DriverTimeoutException("MediaDriver has been shutdown"));
    errors.onError(new AgentTerminationException());
    errors.onError(new AeronEvent("space is running low"));
    assertThat(errors.fatal()).isNull();
  }

  @Test
  void aClientThatDropsAnEventFailsWithTheFirstCause() {
    var errors = new AeronErrors(Source.OWN_CLIENT);
    var unmapped = new IOException("Map failed");
    errors.onError(unmapped);
    errors.onError(new AgentTerminationException());
    assertThatThrownBy(errors::check).hasMessageContaining("Map failed").hasCause(unmapped);
  }

  @Test
  void aDriverOutlastsAFailedSendButNotAFullHeap() {
    var errors = new AeronErrors(Source.DRIVER);
    errors.onError(new IOException("Network is unreachable"));
    assertThat(errors.fatal()).isNull();
    errors.onError(new OutOfMemoryError());
    assertThatThrownBy(errors::check).hasCauseInstanceOf(OutOfMemoryError.class);
  }
}
