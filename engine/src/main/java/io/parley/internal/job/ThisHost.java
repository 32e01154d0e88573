package io.parley.internal.job;

import io.parley.internal.protocol.Group;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.Callable;

/**
 * Tells hosts apart. Two containers on one machine are two hosts, unless they share all that
 * matters.
 */
public final class ThisHost {
  private static final long ID = identify();

  private ThisHost() {}

  /** Alike for processes that see each other's shared memory, pids and network, as one user. */
  public static long id() {
    return ID;
  }

  /** Within which pids mean the same. */
  static String pidNamespace() {
    return link("/proc/self/ns/pid").replaceAll("\\D", "");
  }

  /** As files name their owner. Java calls every user without an account "?". */
  static String user() {
    String owner = fact(() -> Files.getOwner(Path.of("/proc/self")).getName());
    return owner.isEmpty() ? System.getProperty("user.name") : owner;
  }

  private static long identify() {
    String boot = fact(() -> Files.readString(Path.of("/proc/sys/kernel/random/boot_id")));
    String facts =
        String.join(
            " ",
            boot.isEmpty() ? fact(() -> InetAddress.getLocalHost().toString()) : boot,
            pidNamespace(),
            link("/proc/self/ns/net"),
            fact(
                () ->
                    String.valueOf(
                        Files.readAttributes(JobDirectory.parent(), BasicFileAttributes.class)
                            .fileKey())),
            user());
    return facts.chars().asLongStream().reduce(0, Group::mix);
  }

  private static String link(String path) {
    return fact(() -> Files.readSymbolicLink(Path.of(path)).toString());
  }

  private static String fact(Callable<String> source) {
    try {
      return source.call();
    } catch (Exception _) {
      return "";
    }
  }
}
