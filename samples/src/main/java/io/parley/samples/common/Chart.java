package io.parley.samples.common;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.geom.Line2D;
import java.awt.geom.Path2D;
import java.awt.image.BufferedImage;
import java.util.List;

/** A line chart. {@code title} says what is plotted, and {@code across} what against. */
public record Chart(String title, String across, Axis x, Axis y, List<Chart.Line> lines) {
  /** A point of a line. */
  public record Point(double x, double y) {}

  /** One with an empty name is left out of the legend. */
  public record Line(String name, List<Point> points) {}

  private static final int WIDTH = 860;
  private static final int HEIGHT = 420;
  private static final int LEFT = 90;
  private static final int RIGHT = WIDTH - 50;
  private static final int TOP = 56;
  private static final int BOTTOM = HEIGHT - 72;
  private static final int LEGEND_STEP = 130;

  /** From Okabe and Ito's palette, which colour-blind readers can tell apart. */
  private static final int[] COLOURS = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7};

  /** One under the other. */
  public static BufferedImage draw(List<Chart> charts) {
    Canvas canvas = Canvas.of(WIDTH, HEIGHT * charts.size());
    for (Chart chart : charts) {
      chart.drawAxes(canvas.pen());
      chart.drawLines(canvas.pen());
      canvas.pen().translate(0, HEIGHT);
    }
    return canvas.image();
  }

  private void drawAxes(Graphics2D pen) {
    pen.setColor(new Color(0xdddddd));
    pen.setStroke(new BasicStroke(1));
    x.ticks().forEach(tick -> pen.draw(new Line2D.Double(column(tick), TOP, column(tick), BOTTOM)));
    y.ticks().forEach(tick -> pen.draw(new Line2D.Double(LEFT, row(tick), RIGHT, row(tick))));
    pen.setColor(Color.DARK_GRAY);
    x.ticks()
        .forEach(
            tick -> Lettering.draw(pen, x.label().apply(tick), column(tick), BOTTOM + 20, 0.5));
    y.ticks().forEach(tick -> Lettering.draw(pen, y.label().apply(tick), LEFT - 12, row(tick), 1));
    Lettering.draw(pen, title, LEFT, TOP / 2.0, 0);
    Lettering.draw(pen, across, (LEFT + RIGHT) / 2.0, BOTTOM + 48, 0.5);
  }

  private void drawLines(Graphics2D pen) {
    for (int i = 0; i < lines.size(); i++) {
      Line line = lines.get(i);
      var path = new Path2D.Double();
      for (Point point : line.points) {
        if (path.getCurrentPoint() == null) {
          path.moveTo(column(point.x), row(point.y));
        }
        path.lineTo(column(point.x), row(point.y));
      }
      pen.setColor(new Color(COLOURS[i % COLOURS.length]));
      Lettering.draw(pen, line.name, RIGHT - LEGEND_STEP * (lines.size() - 1.0 - i), TOP / 2.0, 1);
      float thickness = line.points.size() == 1 ? 7 : 2;
      pen.setStroke(new BasicStroke(thickness, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
      pen.draw(path);
    }
  }

  private double column(double value) {
    return LEFT + (RIGHT - LEFT) * x.place(value);
  }

  private double row(double value) {
    return BOTTOM - (BOTTOM - TOP) * y.place(value);
  }
}
