package io.parley.internal.rdma.fabric;

import io.parley.internal.linux.Linux;
import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Says once that the limit on locked memory is in the way, and how to raise it. */
final class MemlockWarning {
  /** The limit is the process's, so its ranks share one warning. */
  static final MemlockWarning OF_PROCESS =
      new MemlockWarning(text -> LoggerFactory.getLogger(LibfabricMemory.class).warn(text));

  private static final String LIMIT_LINE = "Max locked memory";

  private final AtomicBoolean given = new AtomicBoolean();
  private final Consumer<String> log;

  MemlockWarning(Consumer<String> log) {
    this.log = log;
  }

  static String advice() {
    return ("The memlock limit is %s; raise it with `ulimit -l unlimited`, in"
            + " /etc/security/limits.conf, or with Docker's `--ulimit memlock=-1`")
        .formatted(limit());
  }

  static boolean isLimited() {
    return !limit().equals("unlimited");
  }

  void give(long bytes) {
    if (!given.getAndSet(true)) {
      log.accept(
          "libfabric could not pin %s bytes, so messages take a slower path. %s"
              .formatted(bytes, advice()));
    }
  }

  private static String limit() {
    try {
      for (String line : Files.readAllLines(Linux.file("/proc/self/limits"))) {
        if (line.startsWith(LIMIT_LINE)) {
          String soft = line.substring(LIMIT_LINE.length()).strip().split(" ", 2)[0];
          return soft.equals("unlimited") ? soft : soft + " bytes";
        }
      }
      return "unknown";
    } catch (IOException _) {
      return "unknown";
    }
  }
}
