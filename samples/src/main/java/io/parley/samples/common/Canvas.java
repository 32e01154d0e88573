package io.parley.samples.common;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;

/** A white picture, and a smooth pen on it. It needs no display. */
public record Canvas(BufferedImage image, Graphics2D pen) {
  public static Canvas of(int width, int height) {
    System.setProperty("java.awt.headless", "true"); // DISPLAY may name a server that is gone.
    var image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    Graphics2D pen = image.createGraphics();
    pen.setColor(Color.WHITE);
    pen.fillRect(0, 0, width, height);
    pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    pen.setRenderingHint(RenderingHints.KEY_STROKE_CONTROL, RenderingHints.VALUE_STROKE_PURE);
    return new Canvas(image, pen);
  }
}
