package io.parley.internal.host;

import io.parley.internal.net.JobKeys;
import io.parley.internal.util.Encoding;
import io.parley.internal.util.Hmac;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Where the ranks of a launched job are, as one of its hosts knows it. Thread-safe. */
public final class Site {
  private static final String FILE = "site";

  /** This host's number, from 0. */
  public final int host;

  /** The address at which the ranks here listen, unless they are told another. */
  public final String address;

  /** The ranks on this host, ascending. */
  public final List<Integer> ranksHere;

  /** Keys cost nothing until they are used. */
  public final JobKeys keys;

  final String secret;
  private final List<Integer> hostsByRank;

  public Site(List<Integer> hostsByRank, int host, String address, String secret) {
    this.hostsByRank = List.copyOf(hostsByRank);
    this.host = host;
    this.address = address;
    this.secret = secret;
    this.keys = new JobKeys(secret);
    this.ranksHere = IntStream.range(0, size()).filter(this::isHere).boxed().toList();
  }

  /** For a job on this host alone. */
  public static Site alone(int ranks) {
    return new Site(
        Collections.nCopies(ranks, 0),
        0,
        InetAddress.getLoopbackAddress().getHostAddress(),
        Hmac.newKey());
  }

  public static Site readFrom(Path jobDirectory) {
    try (var in =
        new DataInputStream(
            new BufferedInputStream(new FileInputStream(jobDirectory.resolve(FILE).toFile())))) {
      var hosts = new ArrayList<Integer>();
      for (int left = in.readInt(); left > 0; left--) {
        hosts.add(in.readInt());
      }
      return new Site(hosts, in.readInt(), in.readUTF(), in.readUTF());
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot read the job's directory " + jobDirectory, failure);
    }
  }

  public int size() {
    return hostsByRank.size();
  }

  public int hostOf(int rank) {
    return hostsByRank.get(rank);
  }

  public int hosts() {
    return Collections.max(hostsByRank) + 1;
  }

  public boolean isHere(int rank) {
    return hostOf(rank) == host;
  }

  public boolean spansHosts() {
    return ranksHere.size() < size();
  }

  void writeTo(Path jobDirectory) throws IOException {
    Files.write(
        jobDirectory.resolve(FILE),
        Encoding.toBytes(
            out -> {
              out.writeInt(size());
              for (int each : hostsByRank) {
                out.writeInt(each);
              }
              out.writeInt(host);
              out.writeUTF(address);
              out.writeUTF(secret);
            }));
  }
}
