package io.parley.samples.nas;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import picocli.CommandLine.ExitCode;

/** What a kernel computed, and how fast. Every rank has the same. */
record Report(
    List<Report.Check> checks, List<String> remarks, double operations, Stopwatch.Reading time) {
  /** A value beside the published one. The tolerance is relative, and 0 for a count. */
  record Check(String name, double computed, double published, double tolerance) {
    /** False for a NaN. */
    boolean passes() {
      return Math.abs(computed - published) <= tolerance * Math.abs(published);
    }

    private String line() {
      String number = tolerance == 0 ? "%22.0f" : "%22.13e";
      return String.format(
          Locale.ROOT,
          "  %-22s" + number + number + "  %s%n",
          name,
          computed,
          published,
          passes() ? "ok" : "WRONG");
    }
  }

  boolean isVerified() {
    return checks.stream().allMatch(Check::passes);
  }

  /** Prints it, and returns the exit status. */
  int present() {
    System.out.print(text());
    return isVerified() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  String text() {
    return String.format("  %44s%22s%n", "computed", "published")
        + checks.stream().map(Check::line).collect(Collectors.joining())
        + remarks.stream()
            .map(remark -> remark + System.lineSeparator())
            .collect(Collectors.joining())
        + String.format(
            Locale.ROOT,
            "%s%ntime: %.3f s%nMop/s: %.1f%ncommunicating: %.1f%%%n",
            isVerified() ? "VERIFIED" : "FAILED",
            time.seconds(),
            operations / time.seconds() / 1e6,
            100 * time.communicating());
  }
}
