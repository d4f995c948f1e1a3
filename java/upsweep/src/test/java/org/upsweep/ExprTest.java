package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class ExprTest extends OnEveryDevice {
  private <T> T evaluated(Expr<T> value) {
    DeviceBuffer<T> output = stream.zeros(value.type(), 1);
    Elementwise.evaluate(stream, value, output);
    return output.get(stream, 0);
  }

  private static String refusal(Executable call) {
    return assertThrows(IllegalArgumentException.class, call).getMessage();
  }

  @Test
  void arithmeticHasJavasBits() {
    double[] a = new Random(1).doubles(5000).toArray();
    double[] b = new Random(2).doubles(5000).toArray();
    double[] results = new double[a.length];
    Expr<Double> product = Expr.of(Items.of(a)).times(Expr.of(Items.of(b)));
    Elementwise.evaluate(
        stream, Expr.select(product.gt(0.25), product.sqrt().plus(1), 0), Items.of(results));
    for (int i = 0; i < a.length; i++) {
      assertEquals(a[i] * b[i] > 0.25 ? Math.sqrt(a[i] * b[i]) + 1 : 0, results[i]);
    }
  }

  @Test
  void itemsOfSeveralValuesAndSortKeys() {
    List<Expr<Integer>> point = Expr.parts(ints(1, 2, 3, 0, 0, 1).as(Type.bytes(12)), Type.I32);
    Expr<Integer> sum = point.get(0).plus(point.get(1)).plus(point.get(2));
    DeviceBuffer<Integer> pairs = zeros(4);
    Elementwise.evaluate(
        stream, List.of(Expr.into(List.of(sum, point.get(2)), pairs.as(Type.bytes(8)))));
    assertHolds(pairs, 6, 3, 1, 1);
    DeviceBuffer<Integer> order = zeros(2);
    Sort.indices(stream, sum.items(), order);
    assertHolds(order, 1, 0);
  }

  @Test
  void eachMethodIsItsOperation() {
    Expr<Integer> n = Expr.parameter(Type.I32, -44);
    List<Expr<Integer>> integers =
        List.of(
            n.negate(),
            n.abs(),
            n.not(),
            n.bitCount(),
            n.abs().leadingZeros(),
            n.trailingZeros(),
            n.plus(5),
            n.minus(5),
            n.times(5),
            n.dividedBy(5),
            n.remainder(5),
            n.min(5),
            n.max(5),
            n.and(13),
            n.or(13),
            n.xor(13),
            n.shiftLeft(2),
            n.shiftRight(3));
    assertEquals(
        List.of(
            44,
            44,
            43,
            Integer.bitCount(-44),
            26,
            2,
            -39,
            -49,
            -220,
            -8,
            -4,
            -44,
            5,
            -44 & 13,
            -44 | 13,
            -44 ^ 13,
            -176,
            -6),
        integers.stream().map(this::evaluated).toList());

    List<BinaryOperator<Expr<Double>>> comparisons =
        List.of(
            (a, b) -> a.lt(b).cast(Type.F64),
            (a, b) -> a.le(b).cast(Type.F64),
            (a, b) -> a.gt(b).cast(Type.F64),
            (a, b) -> a.ge(b).cast(Type.F64),
            (a, b) -> a.eq(b).cast(Type.F64),
            (a, b) -> a.ne(b).cast(Type.F64));
    Expr<Double> x = Expr.constant(Type.F64, 2.5);
    assertEquals(
        List.of(1.0, 3.0, 0.0, 2.0, 2.0, 1.0),
        comparisons.stream()
            .map(it -> evaluated(it.apply(x, x).times(2).plus(it.apply(x, x.plus(1)))))
            .toList());

    List<UnaryOperator<Expr<Double>>> functions =
        List.of(
            Expr::floor,
            Expr::ceil,
            Expr::trunc,
            Expr::rint,
            Expr::exp,
            Expr::log,
            Expr::sin,
            Expr::cos,
            Expr::tanh,
            it -> it.pow(3),
            it -> it.fma(it, it));
    double[] expected = {
      2,
      3,
      2,
      2,
      Math.exp(2.5),
      Math.log(2.5),
      Math.sin(2.5),
      Math.cos(2.5),
      Math.tanh(2.5),
      15.625,
      8.75
    };
    assertArrayEquals(
        expected, functions.stream().mapToDouble(it -> evaluated(it.apply(x))).toArray(), 1e-14);
    assertEquals((short) 0x3fc0, evaluated(Expr.parameter(Type.BF16, 1.5).bitCast(Type.I16)));
  }

  @Test
  void itemsAreTheInputOfCalls() {
    Expr<Integer> value =
        Expr.of(ints(1, 2, 0, 1)).times(Expr.scalar(ints(2))).plus(Expr.perRow(ints(0, 1), 2));
    assertEquals(10, Reduce.all(stream, value.items(), Operator.add()));
    DeviceBuffer<Integer> output = zeros(4);
    Scan.exclusive(stream, value.items(), output, Operator.add());
    assertHolds(output, 0, 2, 6, 7);
    Histogram.count(stream, value.minus(Expr.row(Type.I32, 2)).dividedBy(2).items(), output);
    assertHolds(output, 1, 2, 1, 0);
    Expr<Integer> found = Expr.lookup(ints(70, 80, 90), value, -1);
    assertEquals(2, Compact.filter(stream, found, Expr.column(Type.I32, 2).eq(0), output));
    assertHolds(output, 90, 80, 1, 0);
  }

  @Test
  void outputsMayBeInputs() {
    int[] first = {1, 2};
    Items<Integer> a = Items.of(first);
    DeviceBuffer<Integer> b = ints(30, 40);
    Elementwise.evaluate(
        stream, List.of(Expr.of(b).into(a), Expr.of(a).plus(Expr.index(Type.I32, 2)).into(b)));
    assertArrayEquals(new int[] {30, 40}, first);
    assertHolds(b, 1, 3);
  }

  @Test
  void lambdasAreTracedIntoOperatorsAndBuckets() {
    DeviceBuffer<Integer> items = ints(0, 4, 0, 3, 0);
    Scan.inclusive(stream, items, items, Operator.traced(0, (a, b) -> Expr.select(b.ne(0), b, a)));
    assertHolds(items, 0, 4, 4, 3, 3);
    DeviceBuffer<Integer> split = zeros(5);
    Split.keys(stream, items, Split.Buckets.traced(key -> key.remainder(3)), split, zeros(4));
    assertHolds(split, 0, 3, 3, 4, 4);
  }

  @Test
  void mistakesAreNamed() {
    Expr<Integer> x = Expr.of(ints(1));
    assertEquals("exp takes floats, not i32", refusal(() -> evaluated(x.exp())));
    assertEquals(
        "add takes values of one type, not i32 and u32",
        refusal(() -> evaluated(x.plus(x.cast(Type.U32)))));
    assertThrows(IllegalArgumentException.class, () -> x.plus(0.5));
    assertThrows(IllegalArgumentException.class, () -> x.plus(Expr.of(ints(1, 2))).items());
    assertThrows(IllegalArgumentException.class, () -> Expr.row(Type.I32, 2).items());
    Expr<Integer> chain = x;
    for (int i = 0; i < 100_000; i++) {
      chain = chain.negate();
    }
    assertTrue(refusal(chain::items).contains("1024 values"));
  }
}
