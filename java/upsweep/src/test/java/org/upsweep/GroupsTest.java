package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Groups, distinct keys, sorts by columns, and axes. */
class GroupsTest extends OnEveryDevice {
  @Test
  void rowsAreAddedByIndex() {
    DeviceBuffer<Integer> table = ints(10, 20, 30, 40);
    Groups.reduceRows(
        stream, ints(1, 0, 1), ints(1, 2, 3, 4, 5, 6), 2, table, Reduction.ADD, Option.ONTO_OUTPUT);
    assertHolds(table, 13, 24, 36, 48);
    assertFails(
        UpsweepException.Status.INVALID_DATA,
        () -> Groups.reduce(stream, ints(4), ints(1), table, Reduction.ADD));
  }

  @Test
  void oneGroupingServesSeveralReductions() {
    DeviceBuffer<Integer> order = zeros(4);
    DeviceBuffer<Integer> offsets = zeros(3);
    Groups.arrange(stream, ints(1, 0, 1, 1), order, offsets);
    DeviceBuffer<Integer> counts = zeros(2);
    Groups.count(stream, order, counts, Option.offsets(offsets));
    assertHolds(counts, 1, 3);
    double[] means = new double[2];
    Groups.reduce(
        stream, order, ints(1, 7, 5, 3), Items.of(means), Reduction.MEAN, Option.offsets(offsets));
    assertArrayEquals(new double[] {7, 3}, means);
  }

  @Test
  void columnsAndDistinctKeys() {
    Column teams = Column.ofStrings(text("redbluered"), ints(0, 3, 7, 10));
    Column scores = Column.of(Items.of(new float[] {Float.NaN, 0.5f, 2})).descending();
    DeviceBuffer<Integer> rows = zeros(3);
    Sort.byColumns(stream, List.of(teams, scores.floatOrder(Column.FloatOrder.NAN_LAST)), rows);
    assertHolds(rows, 1, 2, 0);
    DeviceBuffer<Integer> keys = zeros(2);
    DeviceBuffer<Integer> counts = zeros(2);
    assertEquals(
        2,
        Unique.find(
            stream,
            List.of(Column.of(ints(9, -4, 9))),
            new Unique.Outputs(keys, null, counts, rows)));
    assertHolds(keys, -4, 9);
    assertHolds(counts, 1, 2);
    assertHolds(rows, 1, 0, 1);
    byte[] flags = new byte[3];
    Unique.contains(stream, keys, ints(9, 0, -4), Items.of(flags));
    assertArrayEquals(new byte[] {1, 0, 1}, flags);
  }

  @Test
  void alongAnAxis() {
    Items<Integer> table = Items.of(new int[] {1, 10, 2, 20, 6, 30});
    Layout rows = Layout.dense(3, 2);
    double[] variances = new double[2];
    Axis.reduce(
        stream, table, rows, 0, Items.of(variances), Reduction.VARIANCE, Option.correction(1));
    assertArrayEquals(new double[] {7, 100}, variances);
    DeviceBuffer<Integer> other = zeros(6);
    Axis.transpose(stream, table, 3, 2, other);
    assertHolds(other, 1, 2, 6, 10, 20, 30);
    Axis.exclusive(stream, table, rows, 0, other, rows, Operator.add(), Option.BACKWARD);
    assertHolds(other, 8, 50, 6, 30, 0, 0);
    Axis.inclusive(stream, table, rows, 0, table, rows, Operator.add());
    assertHolds(table, 1, 10, 3, 30, 9, 60);
    assertThrows(
        IllegalArgumentException.class,
        () -> Axis.reduce(stream, table, rows, 2, other, Reduction.ADD));
  }
}
