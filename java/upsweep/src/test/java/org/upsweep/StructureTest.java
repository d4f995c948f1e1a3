package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

/** Hash tables, matrices and lists. */
class StructureTest extends OnEveryDevice {
  @Test
  void theFirstOfEqualKeysWins() {
    HashTable<Long, Integer> table =
        new HashTable<>(stream, Items.of(new long[] {-1, 0, -1}), ints(5, 0, 7));
    Items<Long> wanted = Items.of(new long[] {0, 9, -1});
    DeviceBuffer<Integer> values = zeros(3);
    byte[] found = new byte[3];
    assertEquals(2, table.size());
    table.lookUp(stream, wanted, values, -8);
    assertHolds(values, 0, -8, 5);
    table.find(stream, wanted, values, Items.of(found));
    assertArrayEquals(new byte[] {1, 0, 1}, found);
  }

  @Test
  void idsAreRanks() {
    CompactingTable<Integer> table = new CompactingTable<>(stream, ints(30, 10, 30, 20), 1.05);
    DeviceBuffer<Integer> ids = zeros(2);
    table.lookUp(stream, ints(30, 11), ids, -1);
    assertHolds(ids, 2, -1);
    DeviceBuffer<Integer> keys = table.keys();
    table.close();
    assertHolds(keys, 10, 20, 30);
  }

  @Test
  void spansFindEveryValue() {
    MultiTable<Integer, Integer> table = new MultiTable<>(stream, ints(7, 3, 7), ints(1, 2, 3));
    long[] span = new long[1];
    table.lookUp(stream, ints(7), Items.of(span), 0L);
    long start = MultiTable.start(span[0]);
    assertHolds(table.values().slice(start, start + MultiTable.count(span[0])), 1, 3);
  }

  @Test
  void sparseProducts() {
    SparseMatrix<Integer> matrix =
        new SparseMatrix<>(stream, 3, ints(0, 2, 2), ints(2, 0), ints(10, 1));
    DeviceBuffer<Integer> y = ints(9, 9);
    matrix.multiply(stream, 2, ints(1, 2, 3), -1, y);
    assertHolds(y, 53, -9);
    matrix.multiply(stream, ints(1, 2, 3), y);
    assertHolds(y, 31, 0);
    assertThrows(
        IllegalArgumentException.class,
        () -> new SparseMatrix<>(stream, 3, ints(0, 1), ints(3), ints(1)));
  }

  @Test
  void sparseMatricesFromCoordinates() {
    SparseMatrix<Integer> matrix =
        SparseMatrix.fromCoordinates(stream, 2, 3, ints(1, 0), ints(0, 2), ints(1, 1));
    matrix.setValues(stream, ints(5, 7));
    DeviceBuffer<Integer> y = zeros(3);
    matrix.transposed(stream).multiply(stream, ints(1, 10), y);
    assertHolds(y, 50, 0, 7);
  }

  @Test
  void tridiagonalSystems() {
    Items<Double> ones = Items.of(new double[] {1, 1, 1});
    double[] x = new double[3];
    Tridiagonal.solve(
        stream,
        ones,
        Items.of(new double[] {4, 4, 4}),
        ones,
        Items.of(new double[] {6, 12, 14}),
        Items.of(x),
        new Rows(3, 1));
    assertArrayEquals(new double[] {1, 2, 3}, x, 1e-14);

    Items<Double> needingPivots = Items.of(new double[] {0, 0, 1});
    Items<Double> right = Items.of(new double[] {5, 10, 11});
    Tridiagonal.solve(stream, ones, needingPivots, ones, right, Items.of(x), new Rows(3, 1));
    assertArrayEquals(new double[] {4, 5, 6}, x, 1e-14);
  }

  @Test
  void lists() {
    DeviceBuffer<Integer> output = zeros(3);
    LinkedLists.ranks(stream, ints(-1, 2, 0), 1, output);
    assertHolds(output, 2, 0, 1);
    LinkedLists.values(stream, ints(-1, 2, 0), 1, ints(10, 11, 12), output);
    assertHolds(output, 11, 12, 10);
    assertFails(
        UpsweepException.Status.INVALID_DATA,
        () -> LinkedLists.ranks(stream, ints(1, 2, 0), 1, output));
  }
}
