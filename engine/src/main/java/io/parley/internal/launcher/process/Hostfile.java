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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.regex.Pattern;

/** Reads a list of hosts, in Open MPI's form ({@code host slots=2}) or MPICH's ({@code host:2}). */
public final class Hostfile {
  private static final int MAX_BYTES = 1 << 20;

  /** No name begins with a dash, so the remote shell cannot take one for an option. */
  private static final Pattern HOST =
      Pattern.compile("((?:\\w[\\w.-]*@)?(?:\\w[\\w.-]*|\\[[\\p{XDigit}:.]+]))(?::([^\\s:]*))?");

  private static final Pattern OPTION = Pattern.compile("(?i)(slots|max[-_]slots)=(.*)");

  /** A host as the remote shell is given it, and its ranks. */
  public record Share(String host, List<Integer> ranks) {
    /** Without the user. */
    public String name() {
      return host.substring(host.indexOf('@') + 1);
    }
  }

  private record Entry(String host, int slots) {}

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

  /** Fills the slots in order, and starts over if ranks are left. Rank 0's host comes first. */
  public List<Share> place(int ranks) {
    var byHost = new LinkedHashMap<String, List<Integer>>();
    for (int rank = 0, line = 0; rank < ranks; line++) {
      Entry entry = entries.get(line % entries.size());
      for (int slot = 0; slot < entry.slots && rank < ranks; slot++) {
        byHost.computeIfAbsent(entry.host, _ -> new ArrayList<>()).add(rank++);
      }
    }
    return byHost.entrySet().stream()
        .map(host -> new Share(host.getKey(), host.getValue()))
        .toList();
  }

  private static String decode(byte[] bytes) {
    boolean utf16 = bytes.length >= 2 && (bytes[0] ^ bytes[1]) == 1 && (bytes[0] | 1) == -1;
    return new String(bytes, utf16 ? StandardCharsets.UTF_16 : UTF_8).replace("\uFEFF", "");
  }

  private static Hostfile parse(String text, Path file) throws LaunchException {
    var entries = new ArrayList<Entry>();
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line =
          lines
              .get(i)
              .replaceFirst("(?s)#.*", "")
              .replaceAll("[\\h\\x1a]+", " ")
              .replaceAll(" ?= ?", "=")
              .strip();
      if (!line.isEmpty()) {
        entries.add(entry(line, file + ", line " + (i + 1)));
      }
    }
    if (entries.isEmpty()) {
      throw new LaunchException(
          "the hostfile " + file + " names no host; write one on each line, as in 'node1 slots=2'");
    }
    return new Hostfile(entries);
  }

  private static Entry entry(String line, String place) throws LaunchException {
    List<String> words = List.of(line.split(" ", -1));
    var host = HOST.matcher(words.getFirst());
    if (!host.matches()) {
      throw mistake(place, words.getFirst(), "is no host name");
    }
    String slots = host.group(2);
    for (String word : words.subList(1, words.size())) {
      var option = OPTION.matcher(word);
      if (!option.matches()) {
        throw mistake(place, word, "is not understood");
      } else if (option.group(1).equalsIgnoreCase("slots")) {
        if (slots != null) {
          throw mistake(place, word, "is a second count of slots");
        }
        slots = option.group(2);
      }
    }
    if (slots != null && !slots.matches("0*[1-9]\\d{0,8}")) {
      throw mistake(place, slots, "is no count of slots, which is 1 or more");
    }
    return new Entry(
        host.group(1).replaceAll("[\\[\\]]", ""), slots == null ? 1 : Integer.parseInt(slots));
  }

  private static LaunchException mistake(String place, String word, String problem) {
    String shown = word.substring(0, Math.min(word.length(), 60)).replaceAll("\\p{Cntrl}", "?");
    return new LaunchException(
        place + ": '" + shown + "' " + problem + "; write 'host', 'host slots=2' or 'host:2'");
  }
}
