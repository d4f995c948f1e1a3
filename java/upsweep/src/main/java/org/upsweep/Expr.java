package org.upsweep;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * A value for each item of some arrays, computed by native code with the same bits on every device.
 * It only describes the computation, never changes, and can be shared by threads.
 *
 * <pre>{@code
 * Expr<Double> cost = Expr.of(counts).cast(Type.F64).times(Expr.of(prices));
 * Expr<Double> paid = Expr.select(cost.gt(100), cost.times(0.9), cost);
 * double total = Reduce.all(stream, paid.items(), Operator.add()); // One pass, and no array.
 * }</pre>
 *
 * <p>Operands have one type, and nothing converts by itself. A plain number takes the other
 * operand's type, and is a parameter: another compiles nothing new. Integers wrap, {@code x / 0} is
 * 0, {@code x % 0} is x, and a shift's count is taken modulo the type's bits. The call that runs an
 * expression refuses a wrong type, and names the operation. On a GPU it needs NVRTC.
 */
public final class Expr<T> {
  /** Adds a value to a native expression, whose operands are there already. */
  interface Step {
    int addTo(ExprBuilder builder, int[] operands);
  }

  /** The values of an item, and the array that {@link Elementwise#evaluate} stores them in. */
  public record Stored<T>(List<Expr<T>> values, Items<?> output) {}

  final Type<T> type;
  final Step step;
  final List<Expr<?>> operands;

  private Expr(Type<T> type, Step step, Expr<?>... operands) {
    this.type = Objects.requireNonNull(type);
    this.step = step;
    this.operands = List.of(operands);
  }

  /** The item at the index. All such columns have one length. */
  public static <T> Expr<T> of(Items<T> column) {
    return new Expr<>(column.type, (builder, none) -> builder.column(column, column.type)[0]);
  }

  /** The values of the item at the index, which is several of this type side by side. */
  public static <T> List<Expr<T>> parts(Items<?> column, Type<T> type) {
    return IntStream.range(0, Math.max(column.type.size() / type.size(), 1))
        .mapToObj(part -> new Expr<>(type, (builder, none) -> builder.column(column, type)[part]))
        .toList();
  }

  /** The one item of an array. It is read when the call runs, so it can stay on the device. */
  public static <T> Expr<T> scalar(Items<T> item) {
    return new Expr<>(item.type, (builder, none) -> builder.scalar(item));
  }

  /** The item at the row, where a row starts after every {@code width} items. */
  public static <T> Expr<T> perRow(Items<T> items, long width) {
    return new Expr<>(items.type, (builder, none) -> builder.inRowsOf(width).perRow(items));
  }

  /** The index of each of {@code length} items, as an integer of 32 or 64 bits. */
  public static <T> Expr<T> index(Type<T> type, long length) {
    return new Expr<>(
        type, (builder, none) -> builder.withLength(length).position(ExprBuilder.INDEX, type));
  }

  /** The index divided by {@code width}. */
  public static <T> Expr<T> row(Type<T> type, long width) {
    return new Expr<>(
        type, (builder, none) -> builder.inRowsOf(width).position(ExprBuilder.ROW, type));
  }

  /** The remainder of that. */
  public static <T> Expr<T> column(Type<T> type, long width) {
    return new Expr<>(
        type, (builder, none) -> builder.inRowsOf(width).position(ExprBuilder.COLUMN, type));
  }

  /** The same number for every item. */
  public static <T> Expr<T> parameter(Type<T> type, Number number) {
    return literal(type, number, Api::upsweep_expr_parameter);
  }

  /** Likewise, compiled into a kernel. Each new one costs a compilation, but divides faster. */
  public static <T> Expr<T> constant(Type<T> type, Number number) {
    return literal(type, number, Api::upsweep_expr_constant);
  }

  /** The item of {@code table} at {@code index}, or {@code missing} if it has none there. */
  public static <T> Expr<T> lookup(Items<T> table, Expr<?> index, Number missing) {
    return new Expr<>(
        table.type,
        (builder, values) -> builder.lookup(table, values[0], values[1]),
        index,
        parameter(table.type, missing));
  }

  /** Both sides are computed. */
  public static <T> Expr<T> select(Expr<Boolean> condition, Expr<T> yes, Expr<T> no) {
    return apply("select", yes.type, condition, yes, no);
  }

  public static <T> Expr<T> select(Expr<Boolean> condition, Expr<T> yes, Number no) {
    return select(condition, yes, yes.like(no));
  }

  /** What a lambda gets while it is traced: the native value of this number. */
  static <T> Expr<T> argument(Type<T> type, int value) {
    return new Expr<>(type, (builder, none) -> value);
  }

  public Type<T> type() {
    return type;
  }

  /**
   * Its items, which the call computes, as the input of {@link Reduce}, {@link Scan}, {@link
   * Histogram} or {@link Sort#indices}. They cannot be sliced or copied. For a {@code Boolean},
   * cast it first.
   */
  public Items<T> items() {
    return ComputedItems.of(this);
  }

  /** For {@link Elementwise#evaluate}. */
  public Stored<T> into(Items<T> output) {
    return new Stored<>(List.of(this), output);
  }

  /** Likewise, for an output whose items are each these values side by side. */
  public static <T> Stored<T> into(List<Expr<T>> values, Items<?> output) {
    return new Stored<>(List.copyOf(values), output);
  }

  /** Converts as {@link Elementwise#cast} does. A {@code Boolean} is 0 or 1. */
  public <U> Expr<U> cast(Type<U> other) {
    return new Expr<>(
        other,
        (builder, values) -> builder.convert(Api::upsweep_expr_cast, values[0], other),
        this);
  }

  /** The same bits as another type of that size. */
  public <U> Expr<U> bitCast(Type<U> other) {
    return new Expr<>(
        other,
        (builder, values) -> builder.convert(Api::upsweep_expr_bit_cast, values[0], other),
        this);
  }

  /** {@code this * factor + term}, with one rounding. Nothing else is ever fused. */
  public Expr<T> fma(Expr<T> factor, Expr<T> term) {
    return apply("fma", type, this, factor, term);
  }

  public Expr<T> negate() {
    return apply("neg", type, this);
  }

  public Expr<T> abs() {
    return apply("abs", type, this);
  }

  /** Inverts each bit, or a {@code Boolean}. */
  public Expr<T> not() {
    return apply("not", type, this);
  }

  public Expr<T> bitCount() {
    return apply("count_ones", type, this);
  }

  public Expr<T> leadingZeros() {
    return apply("leading_zeros", type, this);
  }

  public Expr<T> trailingZeros() {
    return apply("trailing_zeros", type, this);
  }

  public Expr<T> floor() {
    return apply("floor", type, this);
  }

  public Expr<T> ceil() {
    return apply("ceil", type, this);
  }

  /** Rounds toward zero. */
  public Expr<T> trunc() {
    return apply("trunc", type, this);
  }

  /** Rounds to the nearest whole number, and the even one of two. */
  public Expr<T> rint() {
    return apply("round", type, this);
  }

  public Expr<T> sqrt() {
    return apply("sqrt", type, this);
  }

  /** Within 1 ulp. */
  public Expr<T> exp() {
    return apply("exp", type, this);
  }

  /** The natural logarithm, within 2 ulp. */
  public Expr<T> log() {
    return apply("log", type, this);
  }

  /** Within 3 ulp. */
  public Expr<T> sin() {
    return apply("sin", type, this);
  }

  /** Within 3 ulp. */
  public Expr<T> cos() {
    return apply("cos", type, this);
  }

  /** Within 4 ulp. */
  public Expr<T> tanh() {
    return apply("tanh", type, this);
  }

  public Expr<T> plus(Expr<T> other) {
    return apply("add", type, this, other);
  }

  public Expr<T> plus(Number other) {
    return plus(like(other));
  }

  public Expr<T> minus(Expr<T> other) {
    return apply("sub", type, this, other);
  }

  public Expr<T> minus(Number other) {
    return minus(like(other));
  }

  public Expr<T> times(Expr<T> other) {
    return apply("mul", type, this, other);
  }

  public Expr<T> times(Number other) {
    return times(like(other));
  }

  public Expr<T> dividedBy(Expr<T> other) {
    return apply("div", type, this, other);
  }

  public Expr<T> dividedBy(Number other) {
    return dividedBy(like(other));
  }

  /** Of integers. */
  public Expr<T> remainder(Expr<T> other) {
    return apply("rem", type, this, other);
  }

  public Expr<T> remainder(Number other) {
    return remainder(like(other));
  }

  /** A NaN loses to any number. */
  public Expr<T> min(Expr<T> other) {
    return apply("min", type, this, other);
  }

  public Expr<T> min(Number other) {
    return min(like(other));
  }

  /** A NaN loses to any number. */
  public Expr<T> max(Expr<T> other) {
    return apply("max", type, this, other);
  }

  public Expr<T> max(Number other) {
    return max(like(other));
  }

  /** Within 2 ulp, with the special values of C's. */
  public Expr<T> pow(Expr<T> other) {
    return apply("pow", type, this, other);
  }

  public Expr<T> pow(Number other) {
    return pow(like(other));
  }

  public Expr<T> and(Expr<T> other) {
    return apply("and", type, this, other);
  }

  public Expr<T> and(Number other) {
    return and(like(other));
  }

  public Expr<T> or(Expr<T> other) {
    return apply("or", type, this, other);
  }

  public Expr<T> or(Number other) {
    return or(like(other));
  }

  public Expr<T> xor(Expr<T> other) {
    return apply("xor", type, this, other);
  }

  public Expr<T> xor(Number other) {
    return xor(like(other));
  }

  public Expr<T> shiftLeft(Expr<T> other) {
    return apply("shl", type, this, other);
  }

  public Expr<T> shiftLeft(Number other) {
    return shiftLeft(like(other));
  }

  /** A signed type keeps its sign. */
  public Expr<T> shiftRight(Expr<T> other) {
    return apply("shr", type, this, other);
  }

  public Expr<T> shiftRight(Number other) {
    return shiftRight(like(other));
  }

  public Expr<Boolean> eq(Expr<T> other) {
    return apply("eq", Type.BOOL, this, other);
  }

  public Expr<Boolean> eq(Number other) {
    return eq(like(other));
  }

  public Expr<Boolean> ne(Expr<T> other) {
    return apply("ne", Type.BOOL, this, other);
  }

  public Expr<Boolean> ne(Number other) {
    return ne(like(other));
  }

  public Expr<Boolean> lt(Expr<T> other) {
    return apply("lt", Type.BOOL, this, other);
  }

  public Expr<Boolean> lt(Number other) {
    return lt(like(other));
  }

  public Expr<Boolean> le(Expr<T> other) {
    return apply("le", Type.BOOL, this, other);
  }

  public Expr<Boolean> le(Number other) {
    return le(like(other));
  }

  public Expr<Boolean> gt(Expr<T> other) {
    return apply("gt", Type.BOOL, this, other);
  }

  public Expr<Boolean> gt(Number other) {
    return gt(like(other));
  }

  public Expr<Boolean> ge(Expr<T> other) {
    return apply("ge", Type.BOOL, this, other);
  }

  public Expr<Boolean> ge(Number other) {
    return ge(like(other));
  }

  private Expr<T> like(Number number) {
    return parameter(type, number);
  }

  /** Java has no halves, so their numbers come as floats. */
  private static <T> Expr<T> literal(Type<T> type, Number number, ExprBuilder.Literal kind) {
    if (type.equals(Type.F16) || type.equals(Type.BF16)) {
      return literal(Type.F32, number, kind).cast(type);
    }
    byte[] bytes = type.encode(number);
    return new Expr<>(type, (builder, none) -> builder.literal(kind, type, bytes));
  }

  private static <R> Expr<R> apply(String operation, Type<R> result, Expr<?>... operands) {
    return new Expr<>(result, (builder, values) -> builder.apply(operation, values), operands);
  }
}
