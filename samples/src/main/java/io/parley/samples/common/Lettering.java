package io.parley.samples.common;

import static java.util.Objects.requireNonNull;

import java.awt.BasicStroke;
import java.awt.Graphics2D;
import java.awt.geom.AffineTransform;
import java.awt.geom.Arc2D;
import java.awt.geom.Path2D;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** Text as pen strokes, since compute nodes often have no fonts. */
public final class Lettering {
  private static final double HEIGHT = 14;
  private static final double GAP = 3.5;

  /**
   * A character, then its strokes: a line through points, or "a" and an arc's box, start and sweep.
   * Capitals reach from y = 0 down to 14.
   */
  private static final Map<Character, Path2D> GLYPHS =
      """
      0 a 0 0 8 14 0 360
      1 0 3 3.5 0 3.5 14
      2 a 0 0 8 8 -35 200; 7.3 6.3 0 14 8 14
      3 a 0.3 0 7 6.6 -90 245; a 0 6.6 8 7.4 90 -250
      4 6.5 14 6.5 0 0 10 8.5 10
      5 7.2 0 1.4 0 1 6.5; a -0.5 5.2 8.5 8.8 130 -280
      6 a 0 5.5 8 8.5 0 360; a 0 0 12 19 85 95
      7 0 0 8 0 2.5 14
      8 a 0.6 0 6.8 6.4 0 360; a 0 6.4 8 7.6 0 360
      9 a 0 0 8 8.5 0 360; a -4 -5 12 19 265 95
      a a 0 4.5 7.5 9.5 0 360; 7.5 4.5 7.5 14
      b a 0 4.5 7.5 9.5 0 360; 0 0 0 14
      c a 0 4.5 8 9.5 45 270
      d a 0 4.5 7.5 9.5 0 360; 7.5 0 7.5 14
      e a 0 4.5 7.5 9.5 0 320; 0 9.2 7.5 9.2
      f a 2 0 5 6 70 110; 2 3 2 14; 0 4.8 4.8 4.8
      g a 0 4.5 7.5 9 0 360; 7.5 4.5 7.5 14.5; a 0.3 11 7.2 7 0 -155
      h 0 0 0 14; a 0 4.5 7 7 0 180; 7 8 7 14
      i 0.3 4.5 0.3 14; 0.3 0.8 0.3 1.2
      l 0.3 0 0.3 14
      m 0 4.5 0 14; a 0 4.5 5.5 6 0 180; 5.5 7.5 5.5 14; a 5.5 4.5 5.5 6 0 180; 11 7.5 11 14
      n 0 4.5 0 14; a 0 4.5 7 7 0 180; 7 8 7 14
      o a 0 4.5 8 9.5 0 360
      p a 0 4.5 7.5 9.5 0 360; 0 4.5 0 18
      r 0 4.5 0 14; a 0 4.5 8 8 85 95
      s a 0.2 4.5 6 4.7 25 245; a 0 9.2 6.5 4.8 90 -245
      t 2 1.5 2 11.5; a 2 9 4.5 5 180 110; 0 4.8 4.8 4.8
      u 7 4.5 7 14; a 0 7 7 7 180 180; 0 4.5 0 10.5
      v 0 4.5 3.7 14 7.4 4.5
      w 0 4.5 2.7 14 5.5 5.5 8.3 14 11 4.5
      y 0 4.5 3.7 14; 7.4 4.5 2.3 18
      z 0.3 4.5 6.7 4.5 0 14 7 14
      µ 7 4.5 7 14; a 0 7 7 7 180 180; 0 4.5 0 18
      B 4 0 0 0 0 14 4.3 14; 0 6.5 4.3 6.5; a 0.7 0 6.6 6.5 -90 180; a 0.5 6.5 7.6 7.5 -90 180
      C a 0 0 11 14 45 270
      K 0 0 0 14; 8 0 0 8.5; 2.6 5.8 8.3 14
      M 0 14 0 0 5.5 13 11 0 11 14
      ° a 0 0 4.5 4.5 0 360
      - 0 8.5 5 8.5
      . 0.3 13.6 0.3 14
      , 1 13 0 16
      / 0 15 5.5 0
      """
          .lines()
          .collect(Collectors.toMap(line -> line.charAt(0), line -> glyph(line.substring(2))));

  private Lettering() {}

  /** {@code anchor} is how much of the text lies left of x: 0, 0.5 or 1. */
  public static void draw(Graphics2D pen, String text, double x, double middle, double anchor) {
    var strokes = new Path2D.Double();
    double width = 0;
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      if (character != ' ') {
        Path2D glyph = requireNonNull(GLYPHS.get(character), () -> "no strokes for " + character);
        strokes.append(
            glyph.getPathIterator(AffineTransform.getTranslateInstance(width, 0)), false);
        width += glyph.getBounds2D().getMaxX();
      }
      width += character == ' ' ? 2 * GAP : GAP;
    }
    pen.setStroke(new BasicStroke(1.5f, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
    pen.draw(
        strokes.createTransformedShape(
            AffineTransform.getTranslateInstance(x - anchor * (width - GAP), middle - HEIGHT / 2)));
  }

  private static Path2D glyph(String strokes) {
    var path = new Path2D.Double();
    for (String stroke : strokes.split("; ", -1)) {
      double[] n =
          Arrays.stream(stroke.replace("a ", "").split(" "))
              .mapToDouble(Double::parseDouble)
              .toArray();
      if (stroke.startsWith("a")) {
        path.append(new Arc2D.Double(n[0], n[1], n[2], n[3], n[4], n[5], Arc2D.OPEN), false);
      } else {
        path.moveTo(n[0], n[1]);
        for (int i = 2; i < n.length; i += 2) {
          path.lineTo(n[i], n[i + 1]);
        }
      }
    }
    return path;
  }
}
