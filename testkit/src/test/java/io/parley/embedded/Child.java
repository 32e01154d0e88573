package io.parley.embedded;

import static io.parley.embedded.Nodes.get;
import static io.parley.embedded.Nodes.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Drives a {@link NodeMain}, which needs no JVM flag. The one here only saves processor time. */
final class Child {
  final Process process;
  String address;

  private final PrintStream commands;
  private final Map<Integer, CompletableFuture<String>> answers = new ConcurrentHashMap<>();

  Child(String settings) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                NodeMain.class.getName(),
                settings)
            .redirectErrorStream(true)
            .start();
    commands = new PrintStream(process.getOutputStream(), true, UTF_8);
    Thread.ofPlatform()
        .daemon()
        .start(() -> process.inputReader(UTF_8).lines().forEach(this::hear));
  }

  /** A failure is answered with "!" and the exception. */
  CompletableFuture<String> start(String command) {
    var answer = new CompletableFuture<String>();
    int number = answers.size();
    answers.put(number, answer);
    commands.println(number + " " + command);
    return answer;
  }

  String ask(String command) throws Exception {
    // The first answer waits for the JVM to start, which is slow on a busy machine.
    return start(command).get(80, TimeUnit.SECONDS);
  }

  void await(String question, String answer) throws Exception {
    until(question + " is " + answer + " at " + address, () -> ask(question).equals(answer));
  }

  void signal(String name) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  void leave() throws Exception {
    commands.close();
    assertThat(get(process.onExit()).exitValue()).isZero();
  }

  void kill() throws InterruptedException {
    process.toHandle().destroyForcibly();
    process.waitFor();
  }

  private void hear(String line) {
    if (line.startsWith(NodeMain.ANSWER)) {
      String[] words = line.split(" ", 3);
      answers.get(Integer.valueOf(words[1])).complete(words[2]);
    } else if (!line.isBlank() && !line.startsWith("WARNING:")) {
      System.err.println(process.pid() + ": " + line);
    }
  }
}
