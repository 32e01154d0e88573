package io.parley.internal.cli;

import picocli.CommandLine.Command;

@Command(name = "classpath", description = "Print Parley's class path, for java -cp and javac -cp.")
final class ClasspathCommand implements Runnable {
  @Override
  public void run() {
    System.out.println(ClassPath.ofParley());
  }
}
