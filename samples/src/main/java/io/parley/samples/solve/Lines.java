package io.parley.samples.solve;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;

/** A text file as lines of words, compressed or not, with any of the three line ends. */
final class Lines implements AutoCloseable {
  /** Of a line's words. Comments may be any length. */
  private static final int MAX_CHARS = 1024;

  private static final int END = -1;

  final String file;

  private final Reader text;
  private final char[] buffer = new char[1 << 16];
  private final StringBuilder word = new StringBuilder();
  private int position;
  private int limit;
  private boolean afterReturn;
  private long lineEnds;
  private long number;

  Lines(String file, InputStream bytes) throws IOException {
    var plain = new BufferedInputStream(bytes);
    if (firstTwoBytes(plain) == 0x1f8b) {
      plain = new BufferedInputStream(new GZIPInputStream(plain, buffer.length));
    }
    int mark = firstTwoBytes(plain);
    this.file = file;
    this.text =
        new InputStreamReader(
            plain, mark == 0xfffe || mark == 0xfeff ? StandardCharsets.UTF_16 : UTF_8);
  }

  /** Of the last line that had words. */
  long number() {
    return number;
  }

  BadInputException problem(String what) {
    return new BadInputException(file, number, what);
  }

  /** The words of the next line that has any; none at the end. With comments, "%" begins one. */
  List<String> next(boolean withComments) throws IOException {
    var words = new ArrayList<String>(3);
    boolean inComment = false;
    for (int character, chars = 0; ; ) {
      long line = lineEnds + 1;
      character = read();
      inComment |= withComments && character == '%';
      if (!inComment && !isBlank(character)) {
        number = line;
        word.append((char) character);
        if (++chars > MAX_CHARS) {
          throw problem("it has over " + MAX_CHARS + " characters; is this a Matrix Market file?");
        }
      } else if (!word.isEmpty()) {
        words.add(word.toString());
        word.setLength(0);
      }
      if (character == END || (character == '\n' && !words.isEmpty())) {
        return words;
      }
      inComment &= character != '\n';
    }
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  /** Gives every line end as a line feed. */
  private int read() throws IOException {
    if (position == limit) {
      position = 0;
      limit = Math.max(0, text.read(buffer));
      if (limit == 0) {
        return END;
      }
    }
    char character = buffer[position++];
    boolean endOfPair = afterReturn && character == '\n';
    afterReturn = character == '\r';
    if (endOfPair) {
      return read();
    } else if (character == '\r' || character == '\n') {
      lineEnds++;
      return '\n';
    }
    return character;
  }

  /** With the byte-order mark, the no-break space, and the Ctrl-Z that ends some DOS files. */
  private static boolean isBlank(int character) {
    return switch (character) {
      case END, ' ', '\t', '\n', '\f', 0x1a, 0xa0, 0xfeff -> true;
      default -> false;
    };
  }

  private static int firstTwoBytes(BufferedInputStream in) throws IOException {
    in.mark(2);
    int both = in.read() << 8 | in.read();
    in.reset();
    return both;
  }
}
