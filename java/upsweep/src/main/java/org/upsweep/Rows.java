package org.upsweep;

/**
 * How a 2-D array lies in a flat one, counted in items.
 *
 * @param pitch from the start of one row to that of the next
 */
public record Rows(long width, long height, long pitch) {
  public Rows {
    if (width < 0 || height < 0 || pitch < width) {
      throw new IllegalArgumentException(
          height + " rows of " + width + " items cannot lie " + pitch + " apart");
    }
  }

  /** Rows without padding. */
  public Rows(long width, long height) {
    this(width, height, width);
  }

  long pass(Call call) {
    return call.longs(width, height, pitch);
  }
}
