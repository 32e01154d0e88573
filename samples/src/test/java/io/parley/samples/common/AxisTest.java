package io.parley.samples.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class AxisTest {
  @Test
  void roundTicksSpanTheValues() {
    assertThat(labels(Axis.ofCounts(1))).containsExactly("0", "1");
    assertThat(labels(Axis.ofCounts(23))).containsExactly("0", "5", "10", "15", "20", "25");
    assertThat(labels(Axis.ofDecades(DoubleStream.of(0.3, 40))))
        .containsExactly("0.1", "1", "10", "100");
    assertThat(labels(Axis.ofBytes(DoubleStream.of(512, 5000))))
        .containsExactly("512 B", "4 KiB", "32 KiB");
  }

  @Test
  void zeroLiesAtTheFootOfALogarithmicAxis() {
    Axis axis = Axis.ofDecades(DoubleStream.of(0, 1e-8, 1e-6));
    assertThat(labels(axis)).containsExactly("1e-8", "1e-7", "1e-6");
    assertThat(axis.place(0)).isZero();
  }

  private static List<String> labels(Axis axis) {
    return axis.ticks().stream().map(axis.label()::apply).toList();
  }
}
