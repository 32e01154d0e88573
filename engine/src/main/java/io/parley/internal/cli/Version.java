package io.parley.internal.cli;

import io.parley.internal.wire.Header;
import java.util.Objects;
import picocli.CommandLine.IVersionProvider;

/** What {@code --version} prints. */
final class Version implements IVersionProvider {
  @Override
  public String[] getVersion() {
    // It comes from the jar's manifest, which a directory of classes lacks.
    String release = Version.class.getPackage().getImplementationVersion();
    return new String[] {
      "parley " + Objects.requireNonNullElse(release, "(development build)"),
      "wire version " + Header.WIRE_VERSION,
      "Java " + Runtime.version() + " (" + System.getProperty("java.vendor") + ")"
    };
  }
}
