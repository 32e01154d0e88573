package io.parley.internal.launcher.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.launcher.program.LaunchException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a list of hosts, as Open MPI, MPICH and PBS write them. */
public final class Hostfile {
  private static final int MAX_BYTES = 1 << 20;

  /** No name begins with a dash, so the remote shell cannot take one for an option. */
  private static final String NAME = "\\w[\\w.-]*";

  /** A user, a host, PBS's processor, and MPICH's slots and interface. */
  private static final Pattern HOST =
      Pattern.compile(
          "(?:(?<user>N)@)?(?<host>\\[[\\p{XDigit}:.]+]|(?=.*::|(?:.*:){7})[\\p{XDigit}:.]+$|N)(?:/\\d+(?:\\*(?<cpus>\\d+))?)?(?::(?<slots>[^\\s:=]*)(?::(?<address>N))?)?"
              .replace("N", NAME));

  /**
   * What each option sets, by its lower-case name with underscores. Those that place ranks on cores
   * set nothing.
   */
  private static final Map<String, Pattern> OPTIONS =
      Map.of(
          "slots", Pattern.compile("slots|cpu|count|np|ppn|mpiprocs"),
          "user", Pattern.compile("user(_?name)?"),
          "port", Pattern.compile("port"),
          "address", Pattern.compile("ifhn"),
          "",
              Pattern.compile(
                  "max_(slots|cpu|count)|(slots|cpu|count)_max|boards|sockets(_per_board)?|cores(_per_socket)?|binding|ncpus|gpus"));

  /**
   * A host and its ranks.
   *
   * @param host as the remote shell is given it
   * @param port the remote shell's, or empty
   * @param address the one on which its ranks are to listen, or empty
   */
  public record Share(String host, String port, String address, List<Integer> ranks) {
    public Share(String host, List<Integer> ranks) {
      this(host, "", "", ranks);
    }

    /** Whether it needs no remote shell. */
    public boolean isLocal() {
      return host.equals("localhost") && port.isEmpty();
    }

    /** Without the user. */
    public String name() {
      return host.substring(host.indexOf('@') + 1);
    }
  }

  private record Entry(Share host, int slots) {}

  private final List<Entry> entries;

  private Hostfile(List<Entry> entries) {
    this.entries = entries;
  }

  public static Hostfile read(Path file) throws LaunchException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new LaunchException(
            "the hostfile " + file + " is larger than 1 MiB; is it the right file?");
      }
      return parse(decode(bytes), file);
    } catch (NoSuchFileException _) {
      throw new LaunchException("there is no hostfile " + file.toAbsolutePath());
    } catch (IOException failure) {
      throw new LaunchException("cannot read the hostfile " + file + ": " + failure.getMessage());
    }
  }

  /** For hosts that a scheduler has named, each with so many slots. */
  public static Hostfile of(List<String> hosts, List<Integer> slots) {
    return new Hostfile(
        IntStream.range(0, hosts.size())
            .mapToObj(i -> new Entry(new Share(hosts.get(i), List.of()), slots.get(i)))
            .toList());
  }

  public int slots() {
    return (int) Math.min(Integer.MAX_VALUE, entries.stream().mapToLong(Entry::slots).sum());
  }

  /** Fills the slots in order, and starts over if ranks are left. Rank 0's host comes first. */
  public List<Share> place(int ranks) {
    var byHost = new LinkedHashMap<Share, List<Integer>>();
    for (int rank = 0, line = 0; rank < ranks; line++) {
      Entry entry = entries.get(line % entries.size());
      for (int slot = 0; slot < entry.slots && rank < ranks; slot++) {
        byHost.computeIfAbsent(entry.host, _ -> new ArrayList<>()).add(rank++);
      }
    }
    return byHost.entrySet().stream()
        .map(
            host ->
                new Share(
                    host.getKey().host, host.getKey().port, host.getKey().address, host.getValue()))
        .toList();
  }

  private static String decode(byte[] bytes) {
    boolean utf16 = bytes.length >= 2 && (bytes[0] ^ bytes[1]) == 1 && (bytes[0] | 1) == -1;
    return new String(bytes, utf16 ? StandardCharsets.UTF_16 : UTF_8).replace("\uFEFF", "");
  }

  private static Hostfile parse(String text, Path file) throws LaunchException {
    var entries = new ArrayList<Entry>();
    var excluded = new HashSet<String>();
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line =
          lines
              .get(i)
              .replaceFirst("(?s)#.*", "")
              .replaceAll("[\\h\\x1a]+", " ")
              .replaceAll(" ?= ?", "=")
              .strip();
      if (line.startsWith("^")) {
        excluded.add(line.substring(1).strip());
      } else if (!line.isEmpty()) {
        entries.add(entry(line, file + ", line " + (i + 1)));
      }
    }
    entries.removeIf(entry -> excluded.contains(entry.host.name()));
    if (entries.isEmpty()) {
      throw new LaunchException(
          "the hostfile " + file + " names no host; write one on each line, as in 'node1 slots=2'");
    }
    return new Hostfile(entries);
  }

  private static Entry entry(String line, String place) throws LaunchException {
    // PBS joins its options to the host with colons, and a binding has colons of its own.
    List<String> words = List.of(line.split(" |:(?=\\w+=)", -1));
    var host = HOST.matcher(words.getFirst());
    if (!host.matches()) {
      throw mistake(place, words.getFirst(), "is no host name");
    }
    var values = new HashMap<String, String>();
    Stream.of("user", "slots", "address")
        .filter(key -> host.group(key) != null)
        .forEach(key -> values.put(key, host.group(key)));
    Optional.ofNullable(host.group("cpus")).ifPresent(cpus -> values.put("slots", cpus));
    for (String word : words.subList(1, words.size())) {
      String[] parts = word.split("=", 2);
      String name = parts[0].toLowerCase(Locale.ROOT).replace('-', '_');
      String key =
          OPTIONS.entrySet().stream()
              .filter(option -> parts.length == 2 && option.getValue().matcher(name).matches())
              .map(Map.Entry::getKey)
              .findFirst()
              .orElseThrow(() -> mistake(place, word, "is not understood"));
      if (!key.isEmpty() && values.put(key, parts[1]) != null) {
        throw mistake(
            place, word, key.equals("slots") ? "is a second count of slots" : "is a second " + key);
      } else if (key.equals("port")
          ? !parts[1].matches("\\d{1,5}")
          : key.equals("user") && !parts[1].matches(NAME)) {
        throw mistake(place, word, "is no " + key);
      }
    }
    String slots = values.getOrDefault("slots", "1");
    if (!slots.matches("0*[1-9]\\d{0,8}")) {
      throw mistake(place, slots, "is no count of slots, which is 1 or more");
    }
    String login =
        (values.containsKey("user") ? values.get("user") + "@" : "")
            + host.group("host").replaceAll("[\\[\\]]", "");
    return new Entry(
        new Share(
            login, values.getOrDefault("port", ""), values.getOrDefault("address", ""), List.of()),
        Integer.parseInt(slots));
  }

  private static LaunchException mistake(String place, String word, String problem) {
    String shown = word.substring(0, Math.min(word.length(), 60)).replaceAll("\\p{Cntrl}", "?");
    return new LaunchException(
        place + ": '" + shown + "' " + problem + "; write 'host', 'host slots=2' or 'host:2'");
  }
}
