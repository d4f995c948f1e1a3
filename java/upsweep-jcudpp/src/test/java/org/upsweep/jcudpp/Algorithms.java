package org.upsweep.jcudpp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_BWT;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_COMPACT;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_COMPRESS;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_LISTRANK;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_MTF;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_RAND_MD5;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_REDUCE;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SA;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SCAN;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SEGMENTED_SCAN;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SORT_MERGE;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SORT_RADIX;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SORT_STRING;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SPMVMULT;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_TRIDIAGONAL;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_DOUBLE;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_FLOAT;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_INT;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_LONGLONG;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_UCHAR;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_UINT;
import static jcuda.jcudpp.CUDPPHashTableType.CUDPP_BASIC_HASH_TABLE;
import static jcuda.jcudpp.CUDPPHashTableType.CUDPP_COMPACTING_HASH_TABLE;
import static jcuda.jcudpp.CUDPPHashTableType.CUDPP_MULTIVALUE_HASH_TABLE;
import static jcuda.jcudpp.CUDPPOperator.CUDPP_MAX;
import static jcuda.jcudpp.CUDPPOperator.CUDPP_MULTIPLY;
import static jcuda.jcudpp.CUDPPOption.CUDPP_OPTION_BACKWARD;
import static jcuda.jcudpp.CUDPPOption.CUDPP_OPTION_EXCLUSIVE;
import static jcuda.jcudpp.CUDPPOption.CUDPP_OPTION_KEYS_ONLY;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcudpp.CUDPPConfiguration;
import jcuda.jcudpp.CUDPPHandle;
import jcuda.jcudpp.JCudpp;
import org.junit.jupiter.api.Test;

/** Every algorithm, on the memory that a subclass gives. */
abstract class Algorithms extends Fixture {
  /** A pointer to the items of a Java array, or to a copy of them. */
  abstract Pointer place(Pointer array, long bytes);

  /** Brings the array that was given to {@link #place} up to date. */
  abstract void fetch(Pointer array, Pointer placed, long bytes);

  abstract int[] readValuesArray(Pointer values, int count);

  /** An array, and the pointer that calls get for it. */
  final class Data<A> {
    final Pointer pointer;
    private final A array;
    private final Pointer host;
    private final long bytes;

    Data(A array, Pointer host, long bytes) {
      this.array = array;
      this.host = host;
      this.bytes = bytes;
      pointer = place(host, bytes);
    }

    A read() {
      fetch(host, pointer, bytes);
      return array;
    }
  }

  Data<int[]> ints(int... items) {
    return new Data<>(items, Pointer.to(items), (long) Sizeof.INT * items.length);
  }

  Data<long[]> longs(long... items) {
    return new Data<>(items, Pointer.to(items), (long) Sizeof.LONG * items.length);
  }

  Data<float[]> floats(float... items) {
    return new Data<>(items, Pointer.to(items), (long) Sizeof.FLOAT * items.length);
  }

  Data<double[]> doubles(double... items) {
    return new Data<>(items, Pointer.to(items), (long) Sizeof.DOUBLE * items.length);
  }

  Data<byte[]> text(String text) {
    byte[] items = text.getBytes(US_ASCII);
    return new Data<>(items, Pointer.to(items), items.length);
  }

  static void holds(Data<int[]> data, int... expected) {
    assertArrayEquals(expected, data.read());
  }

  @Test
  void scansInclusivelyByDefault() {
    long[] items = new Random(1).longs(100_003).toArray();
    Data<long[]> sums = longs(new long[items.length]);
    ok(
        JCudpp.cudppScan(
            plan(CUDPP_SCAN, CUDPP_LONGLONG, 0), sums.pointer, longs(items).pointer, items.length));
    Arrays.parallelPrefix(items, Long::sum);
    assertArrayEquals(items, sums.read());
  }

  @Test
  void scansInPlaceFromAFiniteIdentity() {
    CUDPPConfiguration config = configuration(CUDPP_SCAN, CUDPP_FLOAT, CUDPP_OPTION_EXCLUSIVE);
    config.op = CUDPP_MAX;
    Data<float[]> items = floats(2, 1, 3, 0);
    ok(JCudpp.cudppScan(plan(config, 0), items.pointer, items.pointer, 4));
    assertArrayEquals(new float[] {-Float.MAX_VALUE, 2, 2, 3}, items.read());
  }

  @Test
  void honoursByteOffsets() {
    Data<int[]> items = ints(9, 1, 2, 3, 9);
    Pointer second = items.pointer.withByteOffset(Sizeof.INT);
    ok(JCudpp.cudppScan(plan(CUDPP_SCAN, CUDPP_INT, 0), second, second, 3));
    holds(items, 9, 1, 3, 6, 9);
  }

  @Test
  void scansRowsAndLeavesTheirPadding() {
    Data<int[]> sums = ints(7, 7, 7, 7, 7);
    CUDPPHandle plan = plan(configuration(CUDPP_SCAN, CUDPP_INT, 0), 3);
    ok(JCudpp.cudppMultiScan(plan, sums.pointer, ints(1, 2, 0, 4, 5).pointer, 2, 2));
    holds(sums, 1, 3, 7, 4, 9);
  }

  @Test
  void scansSegmentsBackward() {
    Data<int[]> sums = ints(new int[5]);
    CUDPPHandle plan = plan(CUDPP_SEGMENTED_SCAN, CUDPP_INT, CUDPP_OPTION_BACKWARD);
    ok(
        JCudpp.cudppSegmentedScan(
            plan, sums.pointer, ints(1, 2, 3, 4, 5).pointer, ints(0, 0, 1, 0, 0).pointer, 5));
    holds(sums, 3, 2, 12, 9, 5);
  }

  @Test
  void compacts() {
    Data<int[]> kept = ints(7, 7, 7);
    Data<long[]> count = longs(-1);
    ok(
        JCudpp.cudppCompact(
            plan(CUDPP_COMPACT, CUDPP_INT, 0),
            kept.pointer,
            count.pointer,
            ints(4, 5, 6).pointer,
            ints(1, 0, 1).pointer,
            3));
    holds(kept, 4, 6, 7);
    assertEquals(2, count.read()[0]);
  }

  @Test
  void reduces() {
    CUDPPConfiguration config = configuration(CUDPP_REDUCE, CUDPP_DOUBLE, 0);
    config.op = CUDPP_MULTIPLY;
    Data<double[]> product = doubles(0);
    ok(JCudpp.cudppReduce(plan(config, 0), product.pointer, doubles(2, 3, 0.25).pointer, 3));
    assertEquals(1.5, product.read()[0]);
  }

  @Test
  void sortsAMillionKeys() {
    int[] items = new Random(2).ints(1_000_000).toArray();
    Data<int[]> keys = ints(items.clone());
    CUDPPHandle plan = plan(CUDPP_SORT_RADIX, CUDPP_INT, CUDPP_OPTION_KEYS_ONLY);
    ok(JCudpp.cudppRadixSort(plan, keys.pointer, null, items.length));
    Arrays.sort(items);
    holds(keys, items);
  }

  @Test
  void reversesTiesInABackwardSort() {
    Data<int[]> values = ints(10, 20, 30);
    CUDPPHandle plan = plan(CUDPP_SORT_RADIX, CUDPP_INT, CUDPP_OPTION_BACKWARD);
    ok(JCudpp.cudppSort(plan, ints(1, 2, 1).pointer, values.pointer, 3));
    holds(values, 20, 30, 10);
  }

  @Test
  void sortsByLowBitsWithoutAnInstance() {
    CUDPPHandle plan = new CUDPPHandle();
    Data<int[]> keys = ints(0x12, 0x21, 0x02);
    ok(JCudpp.cudppPlan(plan, configuration(CUDPP_SORT_RADIX, CUDPP_UINT, 0), 3, 1, 0));
    ok(JCudpp.cudppSort(plan, keys.pointer, null, 4, 3));
    holds(keys, 0x21, 0x12, 0x02);
    ok(JCudpp.cudppDestroyPlan(plan));
  }

  @Test
  void mergeSortMovesValuesWhateverTheOptions() {
    Data<int[]> values = ints(0, 1, 2);
    CUDPPHandle plan = plan(CUDPP_SORT_MERGE, CUDPP_FLOAT, CUDPP_OPTION_KEYS_ONLY);
    ok(JCudpp.cudppMergeSort(plan, floats(2, -1, 0.5f).pointer, values.pointer, 3));
    holds(values, 1, 2, 0);
  }

  @Test
  void sortsStrings() {
    Data<int[]> starts = ints(0, 5, 9);
    CUDPPHandle plan = plan(CUDPP_SORT_STRING, CUDPP_UINT, 0);
    ok(
        JCudpp.cudppStringSort(
            plan, text("pear$fig$pea$").pointer, starts.pointer, (byte) '$', 3, 13));
    holds(starts, 5, 9, 0);
  }

  @Test
  void addsASparseProduct() {
    CUDPPHandle matrix = new CUDPPHandle();
    Data<float[]> y = floats(1, 2);
    ok(
        JCudpp.cudppSparseMatrix(
            instance,
            matrix,
            configuration(CUDPP_SPMVMULT, CUDPP_FLOAT, 0),
            3,
            2,
            Pointer.to(new float[] {2, 3, 4}),
            Pointer.to(new int[] {0, 2}),
            Pointer.to(new int[] {0, 2, 1})));
    ok(JCudpp.cudppSparseMatrixVectorMultiply(matrix, y.pointer, floats(10, 100, 1000).pointer));
    assertArrayEquals(new float[] {3021, 402}, y.read());
    ok(JCudpp.cudppDestroySparseMatrix(matrix));
  }

  @Test
  void givesCudppsRandomWords() {
    Data<int[]> words = ints(new int[39]);
    CUDPPHandle plan = plan(CUDPP_RAND_MD5, CUDPP_UINT, 0);
    ok(JCudpp.cudppRandSeed(plan, 9999));
    ok(JCudpp.cudppRand(plan, words.pointer, 39));
    assertEquals(0x1615c225, words.read()[0]);
    assertEquals(0xb14a9644, words.read()[38]);
  }

  @Test
  void solvesTridiagonalSystems() {
    Data<double[]> x = doubles(new double[4]);
    ok(
        JCudpp.cudppTridiagonal(
            plan(CUDPP_TRIDIAGONAL, CUDPP_DOUBLE, 0),
            doubles(0, 1, 0, 2).pointer,
            doubles(4, 4, 5, 5).pointer,
            doubles(2, 0, 1, 0).pointer,
            doubles(8, 9, 19, 26).pointer,
            x.pointer,
            2,
            2));
    assertArrayEquals(new double[] {1, 2, 3, 4}, x.read(), 1e-12);
  }

  @Test
  void transformsRotations() {
    Data<byte[]> out = text("...");
    Data<int[]> index = ints(-1);
    ok(
        JCudpp.cudppBurrowsWheelerTransform(
            plan(CUDPP_BWT, CUDPP_UCHAR, 0), text("bab").pointer, out.pointer, index.pointer, 3));
    // Sorting suffixes would give "bab" and 2.
    assertEquals("bba", new String(out.read(), US_ASCII));
    holds(index, 1);
  }

  @Test
  void movesToFront() {
    Data<byte[]> out = text("......");
    ok(
        JCudpp.cudppMoveToFrontTransform(
            plan(CUDPP_MTF, CUDPP_UCHAR, 0), text("banana").pointer, out.pointer, 6));
    assertArrayEquals(new byte[] {98, 98, 110, 1, 1, 1}, out.read());
  }

  @Test
  void compresses() {
    Data<int[]> index = ints(-1);
    Data<int[]> histogram = ints(new int[256]);
    Data<int[]> offsets = ints(-1);
    Data<int[]> size = ints(-1);
    Data<int[]> words = ints(new int[1537]);
    CUDPPHandle plan = plan(CUDPP_COMPRESS, CUDPP_UCHAR, 0);
    ok(
        JCudpp.cudppCompress(
            plan,
            text("banana\0").pointer,
            index.pointer,
            null,
            histogram.pointer,
            offsets.pointer,
            size.pointer,
            words.pointer,
            7));
    holds(index, 4);
    holds(offsets, 0);
    holds(size, 2);
    assertEquals(2, histogram.read()[3]);
    assertArrayEquals(new int[] {1, 0x98AA0000, 0}, Arrays.copyOf(words.read(), 3));

    ok(
        JCudpp.cudppCompress(
            plan,
            text("bab").pointer,
            index.pointer,
            null,
            histogram.pointer,
            offsets.pointer,
            size.pointer,
            words.pointer,
            3));
    holds(index, 1);
  }

  @Test
  void ordersAList() {
    Data<long[]> ordered = longs(new long[3]);
    ok(
        JCudpp.cudppListRank(
            plan(CUDPP_LISTRANK, CUDPP_LONGLONG, 0),
            ordered.pointer,
            longs(10, 20, 30).pointer,
            ints(2, 0, -1).pointer,
            1,
            3));
    assertArrayEquals(new long[] {20, 10, 30}, ordered.read());
  }

  @Test
  void startsTheSuffixArrayAtWordOne() {
    Data<int[]> words = ints(new int[7]);
    ok(
        JCudpp.cudppSuffixArray(
            plan(CUDPP_SA, CUDPP_UCHAR, 0), text("banana").pointer, words.pointer, 6));
    assertArrayEquals(new int[] {5, 3, 1, 0, 4, 2}, Arrays.copyOfRange(words.read(), 1, 7));
  }

  @Test
  void findsValuesInABasicTable() {
    int count = 10_000;
    CUDPPHandle table = table(CUDPP_BASIC_HASH_TABLE);
    Data<int[]> evens = ints(IntStream.range(0, count).map(half -> 2 * half).toArray());
    Data<int[]> numbers = ints(IntStream.range(0, count).toArray());
    Data<int[]> found = ints(new int[count]);
    ok(JCudpp.cudppHashInsert(table, evens.pointer, numbers.pointer, count));
    ok(JCudpp.cudppHashRetrieve(table, numbers.pointer, found.pointer, count));
    holds(
        found,
        IntStream.range(0, count)
            .map(key -> key % 2 == 0 ? key / 2 : JCudpp.CUDPP_HASH_KEY_NOT_FOUND)
            .toArray());
  }

  @Test
  void numbersTheKeysOfACompactingTable() {
    CUDPPHandle table = table(CUDPP_COMPACTING_HASH_TABLE);
    Data<int[]> found = ints(new int[3]);
    ok(JCudpp.cudppHashInsert(table, ints(8, 5, 8).pointer, new Pointer(), 3));
    ok(JCudpp.cudppHashRetrieve(table, ints(8, 6, 5).pointer, found.pointer, 3));
    holds(found, 1, JCudpp.CUDPP_HASH_KEY_NOT_FOUND, 0);
  }

  @Test
  void keepsAllValuesOfAMultivalueTable() {
    CUDPPHandle table = table(CUDPP_MULTIVALUE_HASH_TABLE);
    Data<int[]> spans = ints(7, 7, 7, 7);
    int[] size = {0};
    Pointer values = new Pointer();
    ok(JCudpp.cudppHashInsert(table, ints(8, 5, 8).pointer, ints(10, 20, 30).pointer, 3));
    ok(JCudpp.cudppHashRetrieve(table, ints(8, 6).pointer, spans.pointer, 2));
    ok(JCudpp.cudppMultivalueHashGetValuesSize(table, size));
    ok(JCudpp.cudppMultivalueHashGetAllValues(table, values));
    holds(spans, 1, 2, 0, 0);
    assertArrayEquals(new int[] {20, 10, 30}, readValuesArray(values, size[0]));
  }
}
