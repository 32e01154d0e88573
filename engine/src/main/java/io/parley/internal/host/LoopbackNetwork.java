package io.parley.internal.host;

import io.parley.internal.link.Doorbell;
import io.parley.internal.net.JobKeys;
import io.parley.internal.net.ListenAddress;
import io.parley.internal.net.Network;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Hmac;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * The network links of a job on one host. Ranks find each other's listen addresses in its private
 * directory.
 */
final class LoopbackNetwork {
  private LoopbackNetwork() {}

  /** Listens on loopback, and says where. */
  static Network open(
      Settings.Placement placement, Settings settings, int termBytes, Doorbell doorbell) {
    String loopback = InetAddress.getLoopbackAddress().getHostAddress();
    Path file = fileOf(placement, placement.rank());
    Path draft = file.resolveSibling(file.getFileName() + ".draft");
    JobKeys keys = settings.tls ? new JobKeys(sharedSecret(placement)) : null;
    var network =
        new Network(
            Network.Options.of(settings, termBytes, loopback, loopback, "", keys),
            placement.rank(),
            () -> MemoryBudget.roomForDriver(placement.jobDirectory(), "udp-" + placement.rank()),
            doorbell);
    try {
      try (var out = new DataOutputStream(Files.newOutputStream(draft))) {
        network.listenAddress().write(out);
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      return network;
    } catch (IOException failure) {
      network.close();
      throw new UncheckedIOException("cannot write " + file, failure);
    }
  }

  static Optional<ListenAddress> find(Settings.Placement placement, int rank) throws IOException {
    try (var in = new DataInputStream(Files.newInputStream(fileOf(placement, rank)))) {
      return Optional.of(ListenAddress.read(in));
    } catch (NoSuchFileException _) {
      return Optional.empty();
    }
  }

  /** The first rank to come makes it. A hard link appears whole or not at all. */
  private static String sharedSecret(Settings.Placement placement) {
    Path jobDirectory = placement.jobDirectory();
    Path draft = jobDirectory.resolve("secret-" + placement.rank() + ".draft");
    Path link = jobDirectory.resolve("secret");
    try {
      try {
        Files.createLink(link, Files.writeString(draft, Hmac.newKey()));
      } catch (FileAlreadyExistsException _) {
        // Another rank was first.
      }
      return Files.readString(link);
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot make the job's keys in " + jobDirectory, failure);
    }
  }

  private static Path fileOf(Settings.Placement placement, int rank) {
    return placement.jobDirectory().resolve("address-" + rank);
  }
}
