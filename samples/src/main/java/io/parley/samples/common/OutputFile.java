package io.parley.samples.common;

import java.awt.image.BufferedImage;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import javax.imageio.ImageIO;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A file that a sample will write. What is there already gives way only to a whole result. */
public record OutputFile(Path path) {
  /** Writes a file's bytes. */
  @FunctionalInterface
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Refuses a hopeless path before the work is done, not after. */
  public static final class Converter implements ITypeConverter<OutputFile> {
    private final boolean checks;

    public Converter() {
      this(true);
    }

    Converter(boolean checks) {
      this.checks = checks;
    }

    @Override
    public OutputFile convert(String text) {
      Path file = Path.of(text);
      if (checks) {
        check(file);
      }
      return new OutputFile(file);
    }

    private static void check(Path file) {
      Path directory = file.toAbsolutePath().resolveSibling("");
      if (Files.isDirectory(file)) {
        throw new TypeConversionException("'" + file + "' is a directory; name a file");
      }
      if (!Files.isDirectory(directory)) {
        throw new TypeConversionException("there is no directory " + directory);
      }
      if (Files.exists(file) && !Files.isWritable(file)) {
        throw new TypeConversionException("no permission to write " + file);
      }
      if (!isDevice(file) && !Files.isWritable(directory)) {
        throw new TypeConversionException("no permission to write in " + directory);
      }
    }
  }

  /** Whether writing this would replace the other. */
  public boolean isSameAs(Path other) {
    try {
      return Files.isSameFile(
          path.toAbsolutePath().normalize(), other.toAbsolutePath().normalize());
    } catch (IOException _) {
      return false; // One of them does not exist.
    }
  }

  /** Says that it was written, or why not, and returns whether it was. */
  public boolean write(Content content) {
    try {
      if (isDevice(path)) {
        fill(path, content);
      } else {
        replace(Files.exists(path) ? path.toRealPath() : path, content);
      }
      System.out.println("Wrote " + path);
      return true;
    } catch (IOException failure) {
      System.err.println("Cannot write " + path + ": " + failure + "; choose another file");
      return false;
    }
  }

  public boolean write(BufferedImage picture) {
    ImageIO.setUseCache(false); // The cache is a temporary file.
    return write(out -> ImageIO.write(picture, "png", out));
  }

  @Override
  public String toString() {
    return path.toString();
  }

  private static void replace(Path file, Content content) throws IOException {
    // Not createTempFile, which would hide a new file from the user's group.
    Path draft = Files.createFile(file.resolveSibling(".parley-" + UUID.randomUUID() + ".draft"));
    draft.toFile().deleteOnExit(); // For Ctrl-C.
    try {
      if (Files.exists(file)) {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
      }
      fill(draft, content);
      try (var written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
        written.force(false);
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void fill(Path file, Content content) throws IOException {
    try (var out = new BufferedOutputStream(Files.newOutputStream(file))) {
      content.writeTo(out);
    }
  }

  private static boolean isDevice(Path file) {
    return Files.exists(file) && !Files.isRegularFile(file);
  }
}
