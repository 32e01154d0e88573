import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs google-java-format over every Java file. Arguments: its jar, then "check" or "fix". */
public final class Format {
  private Format() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    boolean fix = args[1].equals("fix");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    var command = new ArrayList<>(List.of(java, "-XX:TieredStopAtLevel=1", "-jar", args[0]));
    command.addAll(fix ? List.of("--replace") : List.of("--dry-run", "--set-exit-if-changed"));
    try (Stream<Path> tree = Files.walk(Path.of(""))) {
      tree.map(Path::toString)
          .filter(file -> file.endsWith(".java") && !file.matches("(.*/)?(target|\\..*)/.*"))
          .forEach(command::add);
    }
    int status = new ProcessBuilder(command).inheritIO().start().waitFor();
    if (status != 0 && !fix) {
      System.err.println("To format the files above: mvn -N process-sources -Dformat=fix");
    }
    System.exit(status);
  }
}
