package io.parley.samples;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.parley.Communicator;
import io.parley.Program;
import io.parley.testkit.ParleyTest;
import io.parley.testkit.Scenario;
import io.parley.testkit.Simulation;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What lets the public types grow without breaking a program. */
class PublicInterfaceTest {
  private static final List<Class<?>> TYPES =
      new ClassFileImporter()
              .withImportOption(new ImportOption.DoNotIncludeTests())
              .withImportOption(
                  file -> !file.contains("/internal/") && !file.contains("/io/parley/samples/"))
              .importPackages("io.parley")
              .stream()
              .<Class<?>>map(JavaClass::reflect)
              .filter(type -> Modifier.isPublic(type.getModifiers()))
              .toList();

  @Test
  void usersCanNeitherExtendNorConstructThem() {
    assertThat(TYPES).contains(Communicator.class, Simulation.class);
    assertThat(TYPES)
        .filteredOn(type -> !type.isSealed() && !Modifier.isFinal(type.getModifiers()))
        .containsExactlyInAnyOrder(Program.class, Scenario.class, ParleyTest.class);
    assertThat(TYPES.stream().flatMap(type -> Arrays.stream(type.getConstructors())))
        .extracting(constructor -> constructor.getDeclaringClass().getSimpleName())
        .containsExactly("ParleyMetrics");
  }
}
