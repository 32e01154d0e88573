package io.parley.internal.launcher.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.launcher.output.Lines;
import io.parley.internal.launcher.process.JobSpec;
import io.parley.internal.launcher.process.Launch;
import io.parley.internal.launcher.program.ClassPath;
import io.parley.internal.launcher.program.Executable;
import io.parley.internal.launcher.program.LaunchException;
import io.parley.internal.util.Encoding;
import io.parley.internal.util.Threads;
import java.io.BufferedOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/**
 * What the launcher and a {@link HostAgent} say over the remote shell's standard streams. The job
 * and its secret travel here, so nothing of the user's meets a shell, and no secret a command line.
 */
final class AgentProtocol {
  /** The agent's first line, after whatever a login script prints. The wire version follows. */
  static final String GREETING = "parley-agent ";

  /** To the agent: start the ranks. The first host has said this of its address. */
  static final byte START = 0;

  /** To the agent: bytes for rank 0's standard input; none at its end. */
  static final byte INPUT = 1;

  /**
   * Either way: the sender is still there. One follows every message, since srun passes output on
   * by the line.
   */
  static final byte HEARTBEAT = '\n';

  /** To the agent: the name of a signal for its ranks. */
  static final byte SIGNAL = 2;

  /**
   * From the first host's agent: its host's id, a space, and the address at which it can be
   * reached.
   */
  static final byte ADDRESS = 3;

  /** From the agent: a rank, and bytes of its standard output. */
  static final byte OUTPUT = 4;

  static final byte ERROR_OUTPUT = 5;

  /** From the agent: a rank, its exit status, and what it threw, if anything. */
  static final byte EXITED = 6;

  /** From rank 0's agent: it has room for a piece of input. */
  static final byte INPUT_WANTED = 7;

  /**
   * Either way: a key, and bytes that replace the last under it. The launcher passes what one agent
   * says on to all others.
   */
  static final byte NEWS = 8;

  static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(1);

  private final DataOutputStream out;

  AgentProtocol(OutputStream out) {
    this.out = new DataOutputStream(new BufferedOutputStream(out));
  }

  /** Returns false if the other end is gone, which its reader notices too. */
  synchronized boolean send(Encoding message) {
    try {
      message.write(out);
      out.write(HEARTBEAT);
      out.flush();
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  boolean send(byte kind, Encoding rest) {
    return send(
        stream -> {
          stream.writeByte(kind);
          rest.write(stream);
        });
  }

  static Encoding news(int key, byte[] bytes) {
    return out -> {
      out.writeByte(NEWS);
      out.writeInt(key);
      writeBytes(out, bytes, bytes.length);
    };
  }

  void startHeartbeat() {
    Threads.daemon(
        "parley-heartbeat",
        () -> {
          while (send(_ -> {})) {
            LockSupport.parkNanos(HEARTBEAT_INTERVAL.toNanos());
          }
        });
  }

  static void writeBytes(DataOutput out, byte[] bytes, int length) throws IOException {
    out.writeInt(length);
    out.write(bytes, 0, length);
  }

  static byte[] readBytes(DataInput in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > Lines.MAX_BYTES) {
      throw new IOException("something else has written to the remote shell's stream");
    }
    var bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  static void writeText(DataOutput out, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    writeBytes(out, bytes, bytes.length);
  }

  static String readText(DataInput in) throws IOException {
    return new String(readBytes(in), UTF_8);
  }

  static void writeTexts(DataOutput out, List<String> texts) throws IOException {
    out.writeInt(texts.size());
    for (String text : texts) {
      writeText(out, text);
    }
  }

  static List<String> readTexts(DataInput in) throws IOException {
    var texts = new ArrayList<String>();
    for (int left = in.readInt(); left > 0; left--) {
      texts.add(readText(in));
    }
    return texts;
  }

  static Launch readLaunch(DataInput in) throws IOException, LaunchException {
    var spec =
        new JobSpec(
            in.readInt(),
            readTexts(in),
            in.readBoolean(),
            in.readBoolean(),
            false,
            in.readBoolean()
                ? Optional.of(new JobSpec.Debugging(in.readInt(), in.readInt()))
                : Optional.empty(),
            Optional.empty(),
            Optional.empty());
    String mainClass = readText(in);
    var classPath = new ClassPath(readTexts(in).stream().map(Path::of).toList());
    var classes = new HashMap<String, byte[]>();
    for (String name : readTexts(in)) {
      classes.put(name, readBytes(in));
    }
    return Launch.of(
        spec,
        new Executable(mainClass, classPath, classes, readText(in)),
        readTexts(in),
        Path.of(readText(in)));
  }

  static void writeLaunch(DataOutput out, Launch launch) throws IOException {
    JobSpec spec = launch.spec();
    Executable executable = launch.executable();
    out.writeInt(spec.ranks());
    writeTexts(out, spec.jvmOptions());
    out.writeBoolean(spec.threads());
    out.writeBoolean(spec.tagOutput());
    out.writeBoolean(spec.debugging().isPresent());
    if (spec.debugging().isPresent()) {
      out.writeInt(spec.debugging().get().rank());
      out.writeInt(spec.debugging().get().port());
    }
    writeText(out, executable.mainClass());
    writeTexts(out, executable.classPath().entries().stream().map(Path::toString).toList());
    var classes = new TreeMap<>(executable.compiledClasses());
    writeTexts(out, List.copyOf(classes.keySet()));
    for (byte[] compiled : classes.values()) {
      writeBytes(out, compiled, compiled.length);
    }
    writeText(out, executable.sourceRoot());
    writeTexts(out, launch.arguments());
    writeText(out, launch.directory().toString());
  }
}
