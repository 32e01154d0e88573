package io.parley.internal.cli;

import io.parley.internal.launcher.program.ClassPath;
import io.parley.internal.launcher.program.LaunchException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "classpath",
    description = "Print Parley's class path, for java -cp and javac -cp.",
    footer = "%nExample:%n  javac -cp \"$(parley classpath)\" Program.java")
final class ClasspathCommand implements Callable<Integer> {
  /** Set by bin/parley. The launcher's own class path, which ranks inherit, has no testkit. */
  private static final String TESTKIT_PROPERTY = "launcher.testkit";

  @Option(names = "--testkit", description = "Add the testkit, which has the simulator.")
  boolean withTestkit;

  @Override
  public Integer call() throws LaunchException {
    System.out.println(ClassPath.ofParley().followedBy(withTestkit ? testkit() : ClassPath.EMPTY));
    return ExitCode.OK;
  }

  private static ClassPath testkit() throws LaunchException {
    String place = System.getProperty(TESTKIT_PROPERTY);
    if (place == null || !Files.exists(Path.of(place))) {
      throw new LaunchException(
          "the testkit is missing; run 'mvn -Dquick -DskipTests package', then bin/parley");
    }
    return ClassPath.of(Path.of(place));
  }
}
