package org.upsweep;

import java.util.Objects;
import java.util.function.BinaryOperator;

/**
 * How scans and reductions combine items. They compute in the output's type. For a built-in
 * operator that is the input's or a wider one that holds all its values, and never F16 or BF16.
 * Integers wrap, and floats have the same bits on every device.
 */
public final class Operator<T> {
  private static final int CUSTOM = 4;

  final int code;
  final NativeFunction<T> combine;
  final T identity;

  private Operator(int code, NativeFunction<T> combine, T identity) {
    this.code = code;
    this.combine = combine;
    this.identity = identity;
  }

  public static <T> Operator<T> add() {
    return new Operator<>(0, null, null);
  }

  public static <T> Operator<T> multiply() {
    return new Operator<>(1, null, null);
  }

  /** A NaN loses to any number. */
  public static <T> Operator<T> min() {
    return new Operator<>(2, null, null);
  }

  /** A NaN loses to any number. */
  public static <T> Operator<T> max() {
    return new Operator<>(3, null, null);
  }

  /** The least, or a NaN if there is one, as {@link Math#min(double, double)} gives. */
  public static <T> Operator<T> minOrNan() {
    return new Operator<>(5, null, null);
  }

  /** The greatest, or a NaN if there is one, as {@link Math#max(double, double)} gives. */
  public static <T> Operator<T> maxOrNan() {
    return new Operator<>(6, null, null);
  }

  /**
   * An associative operator, whose operands stay in array order.
   *
   * @param identity the item that it changes nothing with
   */
  public static <T> Operator<T> of(T identity, Custom<BinaryOperator<T>> combine) {
    Objects.requireNonNull(combine);
    return new Operator<>(
        CUSTOM,
        (call, type) -> Custom.operator(call, combine, type),
        Objects.requireNonNull(identity));
  }

  /**
   * Likewise, of a lambda over {@link Expr}s, which each call runs once. It serves every device.
   */
  public static <T> Operator<T> traced(T identity, BinaryOperator<Expr<T>> combine) {
    Objects.requireNonNull(combine);
    return new Operator<>(
        CUSTOM,
        (call, type) -> ExprBuilder.trace(call, type, 2, it -> combine.apply(it.get(0), it.get(1))),
        Objects.requireNonNull(identity));
  }
}
