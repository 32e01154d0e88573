package io.parley.internal.cli;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** All that a host must know to start a job's ranks. {@code directory} is where they work. */
record Launch(JobSpec spec, Executable executable, List<String> arguments, Path directory) {
  static Launch read(DataInput in) throws IOException {
    var spec =
        new JobSpec(
            in.readInt(),
            AgentWire.readTexts(in),
            false,
            false,
            Optional.empty(),
            Optional.empty());
    String mainClass = AgentWire.readText(in);
    var classPath = new ClassPath(AgentWire.readTexts(in).stream().map(Path::of).toList());
    var classes = new HashMap<String, byte[]>();
    for (String name : AgentWire.readTexts(in)) {
      classes.put(name, AgentWire.readBytes(in));
    }
    return new Launch(
        spec,
        new Executable(mainClass, classPath, classes),
        AgentWire.readTexts(in),
        Path.of(AgentWire.readText(in)));
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(spec.ranks());
    AgentWire.writeTexts(out, spec.jvmOptions());
    AgentWire.writeText(out, executable.mainClass());
    AgentWire.writeTexts(
        out, executable.classPath().entries().stream().map(Path::toString).toList());
    var classes = new TreeMap<>(executable.compiledClasses());
    AgentWire.writeTexts(out, List.copyOf(classes.keySet()));
    for (byte[] compiled : classes.values()) {
      AgentWire.writeBytes(out, compiled, compiled.length);
    }
    AgentWire.writeTexts(out, arguments);
    AgentWire.writeText(out, directory.toString());
  }
}
