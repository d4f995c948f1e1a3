package org.upsweep;

import java.util.Objects;

/** How to set up a {@link Generator}. A new one has the defaults. */
public final class GeneratorOptions {
  /** How a generator's subsequences take turns. It changes the numbers, not their quality. */
  public enum Ordering {
    /** cuRAND's default, which is also its best. */
    DEFAULT,
    /** That of older cuRAND releases. */
    LEGACY,
    /** For XORWOW only: each subsequence has a seed of its own. */
    SEEDED,
    /** For the quasi-random engines only: each point's coordinates lie together. */
    BY_POINT
  }

  private static final int DIRECTIONS_PER_DIMENSION = 64;

  private record Scramble(long[] directions, long[] shifts) {}

  private long offset;
  private int dimensions = 1;
  private int firstDimension;
  private Scramble scramble;
  private Ordering ordering = Ordering.DEFAULT;

  /**
   * The values, or quasi-random points, to skip, as an unsigned number: the first fill that is not
   * empty gives the tail of one that is so much longer. Its size costs nothing.
   */
  public GeneratorOptions offset(long offset) {
    this.offset = offset;
    return this;
  }

  /**
   * The dimensions of a quasi-random engine, up to 20000. A fill holds all its points' first
   * coordinates, then all their second ones, and so on, unless it is ordered by point.
   */
  public GeneratorOptions dimensions(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("a point needs a dimension, and was given " + count);
    }
    dimensions = count;
    return this;
  }

  /** The dimensions to leave out, so that several generators can share out one sequence. */
  public GeneratorOptions firstDimension(int first) {
    firstDimension = (int) Call.size("the first dimension", first);
    return this;
  }

  /** A scrambled engine's own 64 direction vectors and one shift for each dimension. */
  public GeneratorOptions scramble(long[] directions, long[] shifts) {
    scramble = new Scramble(directions.clone(), shifts.clone());
    return this;
  }

  public GeneratorOptions ordering(Ordering ordering) {
    this.ordering = Objects.requireNonNull(ordering);
    return this;
  }

  long pass(Call call) {
    // Each is read once, so that another thread cannot change it after the check.
    int dimensions = this.dimensions;
    Scramble scramble = this.scramble;
    Struct struct = call.sized(56).putLong(offset).putLong(dimensions).putLong(firstDimension);
    if (scramble != null) {
      long directions = (long) DIRECTIONS_PER_DIMENSION * dimensions;
      if (scramble.directions.length != directions || scramble.shifts.length != dimensions) {
        throw new IllegalArgumentException(
            "the scramble has %d directions and %d shifts, but needs %d and %d"
                .formatted(
                    scramble.directions.length, scramble.shifts.length, directions, dimensions));
      }
      struct.putLong(call.longs(scramble.directions)).putLong(call.longs(scramble.shifts));
    }
    return struct.at(48).putInt(ordering.ordinal()).address();
  }
}
