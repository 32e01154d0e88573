package io.parley.internal.doctor;

import io.parley.internal.rdma.SharedArena;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.request.ProtocolTable;
import io.parley.internal.wire.Backend;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Prints what the protocol table chooses for each pair of kinds of memory, by asking it. */
final class ProtocolChart {
  private static final String EAGER = "eager, while credit lasts";

  private final ProtocolTable table;
  private final List<RemoteMemory> memories;

  /** The back ends are those that a job would use, best first. */
  ProtocolChart(ProtocolTable table, List<RemoteMemory> memories) {
    this.table = table;
    this.memories = memories;
  }

  List<String> lines() {

    var lines = new ArrayList<String>();
    lines.add(row("sender", "receiver", "bytes", "protocol"));
    lines.add(row("any", "any", "from 0", EAGER));
    try (Arena plain = Arena.ofShared();
        Arena shared = SharedArena.open()) {
      var kinds = new LinkedHashMap<String, MemorySegment>();
      kinds.put("heap", MemorySegment.ofArray(new byte[1]));
      kinds.put("native", plain.allocate(1));
      kinds.put("newArena", shared.allocate(1));
      kinds.forEach(
          (sender, data) ->
              kinds.forEach(
                  (receiver, into) -> {
                    String previous = EAGER;
                    for (long bytes : table.thresholds()) {
                      String protocol = describe(bytes, data, into);
                      if (!protocol.equals(previous)) {
                        lines.add(row(sender, receiver, "from " + bytes, protocol));
                      }
                      previous = protocol;
                    }
                  }));
    }
    return lines;
  }

  private String describe(long bytes, MemorySegment data, MemorySegment into) {
    Backend readable = table.offersGet() ? firstFor(data, Access.READ) : null;
    Backend writable = firstFor(into, Access.WRITE);
    if (table.isEager(bytes, readable)) {
      return EAGER;
    }
    return switch (table.choose(bytes, readable, writable)) {
      case STREAM -> "stream";
      case STREAM_OR_GET -> "stream" + orGet(readable);
      case GET -> "get (" + readable + ")";
      case PUT -> "put (" + writable + ")" + orGet(readable);
      case SPLIT -> "half get (" + readable + "), half put (" + writable + ")" + orGet(readable);
    };
  }

  private static String orGet(@Nullable Backend readable) {
    return readable == null ? "" : "; get (" + readable + ") if the sender is busy";
  }

  private @Nullable Backend firstFor(MemorySegment memory, Access access) {
    return memories.stream()
        .filter(candidate -> candidate.accepts(memory, access))
        .map(RemoteMemory::backend)
        .findFirst()
        .orElse(null);
  }

  private static String row(String sender, String receiver, String bytes, String protocol) {
    return String.format(Locale.ROOT, "  %-10s%-10s%-14s%s", sender, receiver, bytes, protocol);
  }
}
