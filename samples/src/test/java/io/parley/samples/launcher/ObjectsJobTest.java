package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class ObjectsJobTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"run -n 2 Main.java", "run -n 2 --threads Main.java"})
  void eachRankUsesItsOwnClassesAndTheUsersBindings(String command) throws Exception {
    Files.writeString(
        directory.resolve("application.conf"),
        """
        pekko.actor.serializers.shouting = "Main$Shouting"
        pekko.actor.serialization-bindings { "Main$Word" = shouting }
        pekko.actor.provider = cluster
        unrelated = ${NOT_SET_ANYWHERE}
        """);
    Files.writeString(
        directory.resolve("Main.java"),
        """
        import io.parley.*;
        import java.util.List;

        public class Main {
          record Task(int id) implements java.io.Serializable {}

          record Word(String text) implements java.io.Serializable {}

          public static class Shouting extends org.apache.pekko.serialization.JSerializer {
            public int identifier() { return 4711; }
            public boolean includeManifest() { return false; }
            public byte[] toBinary(Object word) { return ((Word) word).text().toUpperCase().getBytes(); }
            public Object fromBinaryJava(byte[] bytes, Class<?> type) { return new Word(new String(bytes)); }
          }

          public static void main(String[] args) {
            try (Communicator world = Parley.init()) {
              List<?> tasks = world.broadcastObject(List.of(new Task(world.rank())), List.class, 1);
              var word = world.ireceiveObject(Object.class, 1 - world.rank(), 0);
              world.sendObject(new Word("hi"), 1 - world.rank(), 0);
              IO.println(((Task) tasks.getFirst()).id() + ((Word) word.toCompletableFuture().join().value()).text());
            }
          }
        }
        """);
    Outcome outcome = Launch.runParley(directory, command.split(" "));
    assertThat(outcome).isEqualTo(new Outcome(0, "1HI\n1HI\n", ""));
  }
}
