package io.parley.internal.host;

import io.parley.internal.group.Group;
import io.parley.internal.linux.Linux;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.Callable;

/**
 * Tells hosts apart. Two containers on one machine are two hosts, unless they share all that
 * matters.
 */
public final class ThisHost {
  /**
   * A holder class, since without /proc the id takes a name lookup, which a job on one host does
   * not need.
   */
  private static final class Id {
    static final long VALUE = identify();
  }

  private ThisHost() {}

  /** Alike for processes that see each other's shared memory, pids and network, as one user. */
  public static long id() {
    return Id.VALUE;
  }

  /** Identifies this process's pid namespace. */
  static String pidNamespace() {
    return link("/proc/self/ns/pid").replaceAll("\\D", "");
  }

  /**
   * This user, as the file system names a file's owner. Java calls every user without an account
   * "?".
   */
  static String user() {
    String owner = fact(() -> Files.getOwner(Linux.file("/proc/self")).getName());
    return owner.isEmpty() ? System.getProperty("user.name") : owner;
  }

  private static long identify() {
    String boot = fact(() -> Files.readString(Linux.file("/proc/sys/kernel/random/boot_id")));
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
    return fact(() -> Files.readSymbolicLink(Linux.file(path)).toString());
  }

  private static String fact(Callable<String> source) {
    try {
      return source.call();
    } catch (Exception _) {
      return "";
    }
  }
}
