package io.parley.samples.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compiles the Java in the README and in docs/. {@link ExampleCompiler} has the rules. */
class ManualTest {
  private static final Path ROOT = Path.of("..");

  @Test
  void everyExampleCompiles() throws IOException {
    var examples = new ArrayList<Example>();
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      Stream<Path> pages = docs.filter(file -> file.toString().endsWith(".md")).sorted();
      for (Path page : Stream.concat(Stream.of(ROOT.resolve("README.md")), pages).toList()) {
        examples.addAll(Example.allIn(ROOT.relativize(page).toString(), Files.readString(page)));
      }
    }
    assertThat(examples).isNotEmpty();
    List<String> errors = errorsIn(examples);
    assertThat(errors)
        .withFailMessage("Examples do not compile:%n%s", String.join("\n", errors))
        .isEmpty();
  }

  @Test
  void everyFormOfExampleIsAccepted() throws IOException {
    String page =
        """
        ```java
        import io.parley.*;
        void main() { Parley.run(2, Communicator::barrier); }
        ```
        ```java
        import io.parley.*;
        public class Twice { Buffer data; }
        ```
        ```java
        public class Twice { public static void main(String[] args) {} }
        ```
        ```java
        import java.sql.Date;
        private Date today;
        @ParleyTest(ranks = 2) void sums(Communicator world) { assertThat(world.size()).isPositive(); }
        ```
        - In a list:
          <!-- given: record Row(int length) {} Row row; ActorSystem<Void> system -->
          ```java
          Source.single(ByteString.emptyByteString()).via(Flow.create()).run(system);
          world.barrier();
          return Buffer.of(parley.newArena().allocate(JAVA_INT, row.length()));
          ```
        """;
    List<Example> examples = Example.allIn("page.md", page);
    assertThat(examples).hasSize(5);
    assertThat(errorsIn(examples)).isEmpty();
  }

  @Test
  void eachMistakeIsNamedByPageAndLine() throws IOException {
    String page =
        """
        ```java
        world.barrier();
        world.noSuchCall();
        ```
        <!-- given: NoSuchType thing; -->
        ```java
        private int count = undeclared;
        ```
        ```java
        void main() { Communicator notImported; }
        ```
        """;
    assertThat(errorsIn(Example.allIn("page.md", page)))
        .satisfiesExactlyInAnyOrder(
            error -> assertThat(error).startsWith("page.md:3: ").contains("noSuchCall"),
            error -> assertThat(error).startsWith("page.md:5: ").contains("NoSuchType"),
            error -> assertThat(error).startsWith("page.md:7: ").contains("undeclared"),
            error -> assertThat(error).startsWith("page.md:10: ").contains("Communicator"));
  }

  private static List<String> errorsIn(List<Example> examples) throws IOException {
    try (var compiler = new ExampleCompiler()) {
      return compiler.errorsIn(examples);
    }
  }
}
