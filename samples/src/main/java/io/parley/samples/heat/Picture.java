package io.parley.samples.heat;

import io.parley.samples.common.Canvas;
import io.parley.samples.common.Lettering;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;

/** Draws a plate, with isotherms and a legend. */
final class Picture {
  private static final int MARGIN = 32;
  private static final int SIDE = 640;
  private static final int LEGEND_LEFT = MARGIN + SIDE + 24;
  private static final int LEGEND_WIDTH = 24;
  private static final int LABELS_WIDTH = 88;
  private static final int DEGREES_PER_ISOTHERM = 10;
  private static final int DEGREES_PER_LABEL = 20;

  /** Even steps along matplotlib's "inferno" (CC0), whose lightness rises steadily with heat. */
  private static final int[] COLOURS = {
    0x000004, 0x160b39, 0x420a68, 0x6a176e, 0x932667, 0xbc3754, 0xdd513a, 0xf37819, 0xfca50a,
    0xf6d746, 0xfcffa4
  };

  private Picture() {}

  static BufferedImage draw(Plate plate) {
    Canvas canvas = Canvas.of(LEGEND_LEFT + LEGEND_WIDTH + LABELS_WIDTH, SIDE + 2 * MARGIN);
    drawPlate(plate, canvas.image());
    drawLegend(canvas.pen());
    return canvas.image();
  }

  private static void drawPlate(Plate plate, BufferedImage image) {
    double pixel = 1.0 / SIDE;
    for (int row = 0; row < SIDE; row++) {
      for (int column = 0; column < SIDE; column++) {
        double x = column * pixel;
        double y = row * pixel;
        double degrees = plate.interpolate(x, y);
        double degreesPerPixel =
            Math.hypot(
                plate.interpolate(x + pixel, y) - degrees,
                plate.interpolate(x, y + pixel) - degrees);
        int colour = blend(colourOf(degrees), 0xffffff, 0.5 * isotherm(degrees, degreesPerPixel));
        image.setRGB(MARGIN + column, MARGIN + row, colour);
      }
    }
  }

  /** How much of a pixel the nearest isotherm covers, from 0 to 1. */
  private static double isotherm(double degrees, double degreesPerPixel) {
    double nearest = DEGREES_PER_ISOTHERM * Math.max(1, Math.rint(degrees / DEGREES_PER_ISOTHERM));
    double offBy = Math.abs(degrees - nearest);
    return offBy < degreesPerPixel ? 1 - offBy / degreesPerPixel : 0;
  }

  private static void drawLegend(Graphics2D pen) {
    for (int row = 0; row < SIDE; row++) {
      pen.setColor(new Color(colourOf(ExactSolution.MAX_DEGREES * (SIDE - row) / SIDE)));
      pen.fillRect(LEGEND_LEFT, MARGIN + row, LEGEND_WIDTH, 1);
    }
    pen.setColor(Color.DARK_GRAY);
    int left = LEGEND_LEFT + LEGEND_WIDTH;
    for (int degrees = 0; degrees <= ExactSolution.MAX_DEGREES; degrees += DEGREES_PER_LABEL) {
      int y = MARGIN + SIDE - (int) (SIDE * degrees / ExactSolution.MAX_DEGREES);
      Lettering.draw(pen, degrees + "°C", left + 12, y, 0);
      pen.drawLine(left, y, left + 5, y);
    }
  }

  private static int colourOf(double degrees) {
    double position = Math.clamp(degrees / ExactSolution.MAX_DEGREES, 0, 1) * (COLOURS.length - 1);
    int below = Math.min((int) position, COLOURS.length - 2);
    return blend(COLOURS[below], COLOURS[below + 1], position - below);
  }

  private static int blend(int from, int to, double share) {
    int colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
      double channel = (1 - share) * ((from >> shift) & 0xff) + share * ((to >> shift) & 0xff);
      colour |= (int) Math.round(channel) << shift;
    }
    return colour;
  }
}
