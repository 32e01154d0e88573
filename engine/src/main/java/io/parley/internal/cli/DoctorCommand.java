package io.parley.internal.cli;

import io.parley.internal.doctor.Doctor;
import io.parley.internal.launcher.program.LaunchException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description = "Try each link and back end here, and print how messages will travel.",
    footer = "%nExample:%n  parley doctor -Dparley.eager-limit=16KiB")
final class DoctorCommand implements Callable<Integer> {
  @Option(names = "-D", paramLabel = "KEY=VALUE", description = "A setting, as for run.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Override
  public Integer call() throws LaunchException {
    Doctor doctor;
    try {
      doctor = new Doctor(settings, System.out::println);
    } catch (IllegalArgumentException wrongSetting) {
      throw new LaunchException(String.valueOf(wrongSetting.getMessage()));
    }
    settings.forEach(System::setProperty);
    return doctor.examine() ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}
