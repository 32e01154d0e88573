package io.parley.samples.bench;

import io.parley.samples.common.Sizes;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Message sizes, ascending. */
record SizeList(List<Integer> bytes) {
  /** Reads "8,4k" and "8-1m". A range has the powers of two and the sizes halfway between them. */
  static final class Converter implements ITypeConverter<SizeList> {
    @Override
    public SizeList convert(String text) {
      var sizes = new TreeSet<Integer>();
      for (String item : text.split(",", -1)) {
        String[] ends = item.split("-", 2);
        int first = size(ends[0]);
        int last = size(ends[ends.length - 1]);
        if (first > last) {
          throw new TypeConversionException(
              "'" + item + "' runs backwards; put the smaller size first");
        }
        sizes.addAll(List.of(first, last));
        for (int power = 2 * Double.BYTES; power < last; power *= 2) {
          IntStream.of(power, power + power / 2)
              .filter(size -> size > first && size < last)
              .forEach(sizes::add);
        }
      }
      return new SizeList(List.copyOf(sizes));
    }

    private static int size(String text) {
      long bytes = Sizes.parse(text).orElse(0);
      if (bytes < Double.BYTES || bytes > Pattern.POOL_BYTES || bytes % Double.BYTES != 0) {
        throw new TypeConversionException(
            "'" + text + "' is not a multiple of 8 from 8 to 64m, such as 512, 4k or 1MiB");
      }
      return (int) bytes;
    }
  }
}
