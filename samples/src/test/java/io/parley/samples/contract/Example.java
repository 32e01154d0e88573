package io.parley.samples.contract;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A block of Java in a Markdown page.
 *
 * @param fence the line that opens it, counted from 1
 * @param given what a comment {@code <!-- given: int rows; -->} on the line before declares, if any
 */
record Example(String page, int fence, String given, String code) {
  private static final Pattern OPENING = Pattern.compile("\\s*```java\\b.*");
  private static final Pattern GIVEN = Pattern.compile("\\s*<!--\\s*given:(.*)-->\\s*");

  static List<Example> allIn(String page, String text) {
    List<String> lines = text.lines().toList();
    var examples = new ArrayList<Example>();
    for (int fence = 0; fence < lines.size(); fence++) {
      if (OPENING.matcher(lines.get(fence)).matches()) {
        Matcher given = GIVEN.matcher(fence == 0 ? "" : lines.get(fence - 1));
        List<String> code =
            lines.stream().skip(fence + 1L).takeWhile(line -> !line.strip().equals("```")).toList();
        examples.add(
            new Example(
                page, fence + 1, given.matches() ? given.group(1) : "", String.join("\n", code)));
      }
    }
    return examples;
  }
}
