package io.parley.contract;

import io.parley.internal.wire.Backend;
import io.parley.testkit.internal.SimMemory;
import io.parley.testkit.internal.Timeline;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

@ParameterizedClass(name = "as {0}, seed {1}")
@CsvSource({"MAPPED, 1", "MAPPED, 2", "MAPPED, 3", "CMA, 4"})
class SimMemoryTest extends RemoteMemoryContract {
  @Parameter(0)
  Backend backend;

  @Parameter(1)
  long seed;

  private Timeline timeline;

  @Override
  MemoryProvider provider() {
    timeline = new Timeline(seed);
    var fabric = new SimMemory.Fabric(timeline, backend, /* takesHeap= */ true);
    return () -> new SimMemory(fabric, () -> {});
  }

  @Override
  boolean supportsPut() {
    return backend != Backend.CMA;
  }

  @Override
  void advance() {
    timeline.step();
  }
}
