package io.parley.internal.cluster;

import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * This process's place in a job across hosts, as settings or a scheduler's variables give it.
 *
 * @param coordinator where the first node of its cluster listens, not yet resolved
 * @param coordinates whether this process is that node
 */
public record Assignment(
    int rank, int size, InetSocketAddress coordinator, boolean coordinates, String secret) {
  private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[[^]]+]|[^:\\s]+):(\\d{1,5})");

  private static final int LEAST_SECRET_CHARS = 24;

  private record Found(String source, String value) {}

  /**
   * Reads {@code settings} (rank, size and coordinator, by full key) before the environment.
   *
   * @return empty if the process is by itself
   * @throws IllegalArgumentException naming whatever is missing or wrong
   */
  public static Optional<Assignment> find(
      Map<String, String> settings, Map<String, String> environment) {
    var all = new HashMap<>(environment);
    all.putAll(settings);
    var slurm = new Slurm(environment);
    if (slurm.isInJob() && !slurm.isTask()) {
      if (first(all, "parley.rank", "PARLEY_RANK") == null) {
        return Optional.empty();
      }
      all.keySet().removeIf(name -> name.startsWith("SLURM_"));
    }
    Found rank = first(all, "parley.rank", "PARLEY_RANK", "SLURM_PROCID", "JOB_COMPLETION_INDEX");
    Found size = first(all, "parley.size", "PARLEY_SIZE", "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS");
    Found coordinator = first(all, "parley.coordinator", "PARLEY_COORDINATOR");
    Found secret = first(all, "PARLEY_SECRET");
    Found sign =
        rank != null ? rank : size != null && !size.source.startsWith("SLURM") ? size : coordinator;
    if (sign == null
        || (size != null
            && number(size, 1, ClusterNode.MAX_GROUP_SIZE) == 1
            && (rank == null || number(rank, 0, 0) == 0))) {
      return Optional.empty();
    }
    boolean onFirstNode = coordinator == null && slurm.isTask() && !slurm.coordinator().isEmpty();
    coordinator = onFirstNode ? new Found("SLURM_STEP_NODELIST", slurm.coordinator()) : coordinator;
    if (rank == null || size == null || coordinator == null || secret == null) {
      var missing = new StringJoiner("; ");
      missing(missing, rank, "PARLEY_RANK, from 0");
      missing(missing, size, "PARLEY_SIZE, the number of ranks");
      missing(missing, coordinator, "PARLEY_COORDINATOR, a host:port at which rank 0 can listen");
      missing(missing, secret, "PARLEY_SECRET, a long random text that is the same for every rank");
      throw new IllegalArgumentException(
          sign.source
              + " says that this process is part of a job, but these are not set: "
              + missing);
    }
    int ranks = number(size, 1, ClusterNode.MAX_GROUP_SIZE);
    int own = number(rank, 0, ranks - 1);
    if (secret.value.length() < LEAST_SECRET_CHARS) {
      throw new IllegalArgumentException(
          "PARLEY_SECRET has %s characters, and needs at least %s, since the job's keys follow from it; make one with 'openssl rand -hex 32'"
              .formatted(secret.value.length(), LEAST_SECRET_CHARS));
    }
    return Optional.of(
        new Assignment(
            own,
            ranks,
            address(coordinator),
            onFirstNode ? slurm.coordinates() : own == 0,
            secret.value));
  }

  @Override
  public String toString() {
    return "rank " + rank + " of " + size;
  }

  private static InetSocketAddress address(Found found) {
    var parts = HOST_AND_PORT.matcher(found.value);
    int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
    if (port < 1 || port > 0xffff) {
      throw new IllegalArgumentException(
          found.source + " is \"" + found.value + "\", but must be host:port, such as node1:7355");
    }
    return InetSocketAddress.createUnresolved(parts.group(1), port);
  }

  private static int number(Found found, int least, int most) {
    int value = found.value.matches("\\d{1,9}") ? Integer.parseInt(found.value) : -1;
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "%s is \"%s\", but must be a whole number from %s to %s"
              .formatted(found.source, found.value, least, most));
    }
    return value;
  }

  private static void missing(StringJoiner list, @Nullable Found found, String description) {
    if (found == null) {
      list.add(description);
    }
  }

  private static @Nullable Found first(Map<String, String> all, String... names) {
    return Arrays.stream(names)
        .map(name -> new Found(name, all.getOrDefault(name, "").strip()))
        .filter(found -> !found.value.isEmpty())
        .findFirst()
        .orElse(null);
  }
}
