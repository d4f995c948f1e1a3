package org.upsweep;

/**
 * What to make of each of some {@link Groups}, or of each line along an {@link Axis}. The output's
 * type is the items' own, a wider one, or for integers any float. An output of F16 or BF16 is
 * computed in F32, and rounded once.
 */
public enum Reduction {
  ADD(0),
  MUL(1),
  /** A NaN loses to any number. */
  MIN(2),
  /** A NaN loses to any number. */
  MAX(3),
  /** The least, or a NaN if there is one. */
  MIN_OR_NAN(5),
  /** The greatest, or a NaN if there is one. */
  MAX_OR_NAN(6),
  /** The sum over the number of items, as a float. */
  MEAN(7),
  /**
   * The sum of squared distances from the mean, over the number of items less {@link
   * Option#correction}.
   */
  VARIANCE(8),
  /**
   * The index of the first least item, or -1 for none. It takes a float order, and by default a NaN
   * loses.
   */
  ARGMIN(9),
  /** The same, for the greatest. */
  ARGMAX(10);

  final int code;

  Reduction(int code) {
    this.code = code;
  }
}
