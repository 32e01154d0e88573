package io.parley.samples.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Three hosts on a network that reaches nothing else, each with an sshd. A host is a set of unnamed
 * namespaces. They last until the standard input of their first process ends, so even a killed test
 * leaves no process, device or shared memory behind.
 */
final class Hosts implements AutoCloseable {
  private static final String PATH = "/usr/sbin:/usr/bin:/sbin:/bin";

  /** A second address of alpha's. Ranks bind it if ssh reaches alpha as {@code alpha-second}. */
  static final String SECOND_ADDRESS = "192.0.2.101";

  private final Path directory;
  private final List<Host> all = new ArrayList<>();

  /** It has the bridge, and a Docker-like decoy that no other host can reach. */
  final Host alpha;

  final Host bravo;
  final Host charlie;

  Hosts(Path directory) throws Exception {
    this.directory = directory;
    try {
      writeSshFiles();
      alpha = new Host("alpha", "192.0.2.1");
      bravo = new Host("bravo", "192.0.2.2");
      charlie = new Host("charlie", "192.0.2.3");
      connect();
    } catch (Exception | AssertionError failure) {
      close();
      throw failure;
    }
  }

  /** Skips a test where hosts cannot be made. Under CI it is left to fail instead. */
  static void assumeAvailable() throws InterruptedException {
    if (!"true".equals(System.getenv("CI"))) {
      try {
        shell(
            List.of(),
            """
            for tool in unshare nsenter ip nft sshd ssh ssh-keygen; do
              command -v $tool >/dev/null || { echo "no $tool"; exit 1; }
            done
            [ "$(id -u)" = 0 ] || { echo "not root"; exit 1; }
            unshare --net --mount --uts --pid --fork --mount-proc nft add table inet probe
            """);
      } catch (IOException lack) {
        assumeTrue(
            false, "needs root, iproute2, nftables and openssh-server: " + lack.getMessage());
      }
    }
  }

  /** Starts {@code parley run} or {@code parley sample heat} on alpha. */
  Launch launch(List<String> command, String hostfile, List<String> arguments) throws IOException {
    Path file = Files.writeString(Files.createTempFile(directory, "hosts", ".txt"), hostfile);
    var words = new ArrayList<>(Launch.java(Launch.LAUNCHER));
    words.addAll(command);
    words.add("--hostfile=" + file);
    words.add("-Dparley.remote-shell=ssh -F " + quote(directory.resolve("ssh_config").toString()));
    words.add("-J-XX:TieredStopAtLevel=1");
    words.addAll(arguments);
    return alpha.start(Map.of(), words);
  }

  /**
   * Drops what arrives, at both ends, since a sender is told if its own firewall drops a packet.
   */
  void cutOff(Host lonely) throws IOException, InterruptedException {
    for (Host host : all) {
      host.drop(host == lonely ? "" : "ip saddr " + lonely.address);
    }
  }

  void heal() throws IOException, InterruptedException {
    for (Host host : all) {
      host.run("nft flush chain inet faults input");
    }
  }

  /** Those of every process on the hosts. */
  List<String> commandLines() {
    List<String> networks = all.stream().map(host -> networkOf(host.pid)).toList();
    return ProcessHandle.allProcesses()
        .filter(process -> networks.contains(networkOf(process.pid())))
        .map(process -> commandLineOf(process.pid()))
        .toList();
  }

  @Override
  public void close() throws IOException {
    for (Host host : all) {
      host.keeper.getOutputStream().close();
    }
    all.forEach(host -> host.keeper.onExit().join());
  }

  private void writeSshFiles() throws IOException, InterruptedException {
    Path key = directory.resolve("key");
    shell(List.of(), "ssh-keygen -q -t ed25519 -N '' -f " + quote(key.toString()));
    Files.writeString(
        directory.resolve("known_hosts"), "* " + Files.readString(directory.resolve("key.pub")));
    Files.writeString(
        directory.resolve("sshd_config"),
        """
        HostKey "%1$s"
        AuthorizedKeysFile "%1$s.pub"
        AuthenticationMethods publickey
        StrictModes no
        PidFile none
        AcceptEnv LANG PARLEY_BIND_ADDRESS
        """
            .formatted(key));
    // Like many a laptop, the client sends a locale that the hosts lack.
    Files.writeString(
        directory.resolve("ssh_config"),
        """
        Host alpha-second
          HostName alpha
          SetEnv PARLEY_BIND_ADDRESS=%s
        Host *
          IdentityFile "%s"
          IdentityAgent none
          UserKnownHostsFile "%s"
          UpdateHostKeys no
          BatchMode yes
          SetEnv LANG=xx_XX.UTF-8
        """
            .formatted(SECOND_ADDRESS, key, directory.resolve("known_hosts")));
  }

  private void connect() throws IOException, InterruptedException {
    alpha.run(
        """
        ip link add docker0 type bridge
        ip address add 172.17.0.1/16 dev docker0
        ip link set docker0 up
        ip link add eth0 type bridge
        """);
    for (Host host : List.of(bravo, charlie)) {
      // Outside alpha's pid namespace, in which the other host has no pid.
      shell(
          List.of("nsenter", "--target", String.valueOf(alpha.pid), "--net"),
          """
          ip link add to-%1$s type veth peer name eth0 netns %2$d
          ip link set to-%1$s master eth0 up
          """
              .formatted(host.name, host.pid));
    }
    for (Host host : all) {
      host.run(
          """
          ip link set lo up
          ip address add %s/24 dev eth0
          ip link set eth0 up
          nft add table inet faults
          nft 'add chain inet faults input { type filter hook input priority 0; }'
          "$(command -v sshd)" -f %s
          """
              .formatted(host.address, quote(directory.resolve("sshd_config").toString())));
    }
    alpha.run("ip address add " + SECOND_ADDRESS + "/24 dev eth0");
  }

  final class Host {
    final String name;
    final String address;
    private final Process keeper;
    private final long pid;

    private Host(String name, String address) throws IOException {
      this.name = name;
      this.address = address;
      // As on Debian, a host's own name means loopback. Nothing has delta's address.
      Path names =
          Files.writeString(
              directory.resolve(name + ".hosts"),
              """
              127.0.0.1 localhost
              192.0.2.1 alpha
              192.0.2.2 bravo
              192.0.2.3 charlie
              192.0.2.4 delta
              192.0.2.1\tnode1
              192.0.2.2\tnode2
              """
                  .replace(address + " ", "127.0.1.1 "));
      keeper =
          script(
                  List.of(
                      "unshare", "--net", "--mount", "--uts", "--pid", "--fork", "--mount-proc"),
                  """
                  hostname %s
                  mount --bind %s /etc/hosts
                  mount -t tmpfs tmpfs /dev/shm
                  mount -t tmpfs -o mode=755 tmpfs /run
                  mkdir /run/sshd
                  echo ready
                  read -r _
                  """
                      .formatted(name, quote(names.toString())))
              .start();
      all.add(this);
      String said = keeper.inputReader(UTF_8).readLine();
      if (!"ready".equals(said)) {
        throw new IOException("cannot make a host: " + said);
      }
      pid = keeper.children().findFirst().orElseThrow().pid();
    }

    /** Through a script, since this JVM's locale may not let it pass other than ASCII. */
    Launch start(Map<String, String> environment, List<String> command) throws IOException {
      Path script =
          Files.writeString(
              Files.createTempFile(directory, "start", ".sh"),
              command.stream()
                  .map(Hosts::quote)
                  .collect(joining(" ", "cd " + quote(directory.toString()) + " && exec ", "\n")));
      var builder =
          new ProcessBuilder(
              Stream.concat(enter().stream(), Stream.of("sh", "" + script)).toList());
      builder.environment().putAll(environment);
      builder.environment().putAll(Map.of("PATH", PATH, "LC_ALL", "C.UTF-8"));
      return new Launch(builder.directory(directory.toFile()));
    }

    /** Drops the packets from other hosts that match, in nftables' words. */
    void drop(String match) throws IOException, InterruptedException {
      run("nft 'add rule inet faults input iifname eth0 " + match + " counter drop'");
    }

    long droppedPackets() throws IOException, InterruptedException {
      return Long.parseLong(
          run("nft list chain inet faults input | grep -o 'packets [0-9]*' | cut -d' ' -f2"));
    }

    long receivedBytes(String device) throws IOException, InterruptedException {
      return Long.parseLong(
          run("sed -n 's/^ *" + device + ": *//p' /proc/net/dev | cut -d' ' -f1"));
    }

    String run(String script) throws IOException, InterruptedException {
      return shell(enter(), script);
    }

    private List<String> enter() {
      return List.of(
          "nsenter", "--target", String.valueOf(pid), "--net", "--mount", "--uts", "--pid");
    }
  }

  private static String shell(List<String> prefix, String script)
      throws IOException, InterruptedException {
    Process process = script(prefix, script).start();
    process.getOutputStream().close();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.waitFor() != 0) {
      throw new IOException(said.isEmpty() ? script : said);
    }
    return said;
  }

  private static ProcessBuilder script(List<String> prefix, String script) {
    var builder =
        new ProcessBuilder(Stream.concat(prefix.stream(), Stream.of("sh", "-ec", script)).toList());
    builder.environment().put("PATH", PATH);
    return builder.redirectErrorStream(true);
  }

  private static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }

  private static String networkOf(long pid) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + pid + "/ns/net")).toString();
    } catch (IOException _) {
      return "none, since it has ended";
    }
  }

  /** The JDK's own account is cut short. */
  private static String commandLineOf(long pid) {
    try {
      return new String(Files.readAllBytes(Path.of("/proc/" + pid + "/cmdline")), UTF_8);
    } catch (IOException _) {
      return ""; // It has ended.
    }
  }
}
