package io.parley.samples.heat;

import java.awt.Graphics2D;
import java.awt.Shape;
import java.awt.geom.AffineTransform;
import java.awt.geom.Arc2D;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Line2D;
import java.util.List;

/** The legend's few characters as pen strokes, since compute nodes often have no fonts. */
final class Lettering {
  private static final int HEIGHT = 14;
  private static final int ADVANCE = 12;

  private Lettering() {}

  static void draw(Graphics2D pen, String text, int left, int middle) {
    for (int i = 0; i < text.length(); i++) {
      var place = AffineTransform.getTranslateInstance(left + i * ADVANCE, middle - HEIGHT / 2.0);
      for (Shape stroke : strokesOf(text.charAt(i))) {
        pen.draw(place.createTransformedShape(stroke));
      }
    }
  }

  private static List<Shape> strokesOf(char character) {
    return switch (character) {
      case '0' -> List.of(oval(0, 0, 8, 14));
      case '1' -> List.of(line(2, 3, 5, 0), line(5, 0, 5, 14));
      case '2' -> List.of(arc(0, 0, 8, 8, -35, 200), line(7.3, 6.3, 0, 14), line(0, 14, 8, 14));
      case '4' -> List.of(line(6.5, 14, 6.5, 0), line(6.5, 0, 0, 10), line(0, 10, 8.5, 10));
      case '6' -> List.of(oval(0, 5.5, 8, 8.5), arc(0, 0, 12, 19, 85, 95));
      case '8' -> List.of(oval(0.6, 0, 6.8, 6.4), oval(0, 6.4, 8, 7.6));
      case '°' -> List.of(oval(3, 0, 4.5, 4.5));
      case 'C' -> List.of(arc(-1, 0, 11, 14, 45, 270));
      default -> throw new IllegalArgumentException("no strokes for '" + character + "'");
    };
  }

  private static Shape line(double fromX, double fromY, double toX, double toY) {
    return new Line2D.Double(fromX, fromY, toX, toY);
  }

  private static Shape oval(double x, double y, double width, double height) {
    return new Ellipse2D.Double(x, y, width, height);
  }

  private static Shape arc(double x, double y, double width, double height, int from, int sweep) {
    return new Arc2D.Double(x, y, width, height, from, sweep, Arc2D.OPEN);
  }
}
