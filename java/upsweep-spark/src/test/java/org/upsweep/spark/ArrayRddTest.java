package org.upsweep.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.upsweep.spark.ArrayType.BYTES;
import static org.upsweep.spark.ArrayType.DOUBLES;
import static org.upsweep.spark.ArrayType.FLOATS;
import static org.upsweep.spark.ArrayType.INTS;
import static org.upsweep.spark.ArrayType.LONGS;
import static org.upsweep.spark.ArrayType.SHORTS;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ResourceProfileBuilder;
import org.apache.spark.resource.TaskResourceRequests;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.upsweep.Device;
import org.upsweep.DeviceStream;
import org.upsweep.Distribution;
import org.upsweep.Generator;
import org.upsweep.GeneratorOptions;
import org.upsweep.Items;
import org.upsweep.Select;
import org.upsweep.Upsweep;
import org.upsweep.UpsweepException;
import scala.Tuple2;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ArrayRddTest {
  private static final Distribution NORMAL = new Distribution.Normal(0, 1);

  /** In five partitions, the first has only empty arrays. */
  private static final List<int[]> UNEVEN =
      IntStream.of(0, 0, 70_000, 1, 0, 33, 5000, 0, 12_345, 2)
          .mapToObj(n -> new Random(n).ints(n).toArray())
          .toList();

  private static JavaSparkContext spark;

  @BeforeAll
  static void start() throws Exception {
    spark = Cluster.start();
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  private static <A, T> ArrayRdd<A, T> spread(
      ArrayType<A, T> type, List<A> arrays, int partitions) {
    return ArrayRdd.of(type, spark.parallelize(arrays, partitions));
  }

  private static int[] flat(List<int[]> arrays) {
    return arrays.stream().flatMapToInt(Arrays::stream).toArray();
  }

  private static double[] flat(ArrayRdd<double[], Double> rdd) {
    return rdd.arrays().collect().stream().flatMapToDouble(Arrays::stream).toArray();
  }

  /** Fails each task's first attempt, after it has done its work. */
  private static <A, T> ArrayRdd<A, T> flaky(ArrayType<A, T> type, ArrayRdd<A, T> rdd) {
    return ArrayRdd.of(
        type,
        rdd.arrays()
            .map(
                array -> {
                  if (TaskContext.get().attemptNumber() == 0) {
                    throw new IllegalStateException("planned");
                  }
                  return array;
                }));
  }

  @Test
  void tasksRunInTwoOtherProcesses() {
    Set<Long> processes =
        Set.copyOf(
            spark.parallelize(UNEVEN, 8).map(array -> ProcessHandle.current().pid()).collect());
    assertEquals(2, processes.size());
    assertFalse(processes.contains(ProcessHandle.current().pid()));
  }

  @Test
  void reducesWithEveryOperator() {
    ArrayRdd<int[], Integer> rdd = spread(INTS, UNEVEN, 5);
    assertEquals(Arrays.stream(flat(UNEVEN)).sum(), rdd.reduce(Op.ADD));
    assertEquals(Arrays.stream(flat(UNEVEN)).min().orElseThrow(), rdd.reduce(Op.MIN));
    assertEquals(Arrays.stream(flat(UNEVEN)).max().orElseThrow(), rdd.reduce(Op.MAX));
    assertEquals(
        3L << 41,
        spread(LONGS, List.of(new long[] {1L << 40, 2}, new long[] {3}), 3).reduce(Op.MULTIPLY));
  }

  @Test
  void emptyPartitionsDoNotHideANan() {
    assertEquals(Float.NaN, spread(FLOATS, List.of(new float[] {Float.NaN}), 3).reduce(Op.MIN));
  }

  @Test
  void scansAcrossPartitionsAndLeavesCachedInputAlone() {
    ArrayRdd<int[], Integer> rdd = spread(INTS, UNEVEN, 5);
    rdd.arrays().cache();
    int[] items = flat(UNEVEN);
    int[] sums = items.clone();
    Arrays.parallelPrefix(sums, Integer::sum);

    List<int[]> inclusive = rdd.inclusiveScan(Op.ADD).arrays().collect();
    assertArrayEquals(sums, flat(inclusive));
    assertEquals(
        UNEVEN.stream().map(a -> a.length).toList(),
        inclusive.stream().map(a -> a.length).toList());
    Arrays.setAll(sums, i -> sums[i] - items[i]);
    assertArrayEquals(sums, flat(rdd.exclusiveScan(Op.ADD).arrays().collect()));
    rdd.sort(2).arrays().count();
    assertArrayEquals(items, flat(rdd.arrays().collect()));
  }

  @Test
  void sumsOfWeightsDoNotMoveWhereArraysAndPartitionsEnd() {
    Random random = new Random(1);
    List<double[]> arrays =
        IntStream.range(0, 200).mapToObj(i -> new double[] {0, random.nextDouble()}).toList();
    double[] sums = flat(spread(DOUBLES, arrays, 20).inclusiveScan(Op.ADD));
    for (int zero = 2; zero < sums.length; zero += 2) {
      assertEquals(sums[zero - 1], sums[zero]);
    }
    assertEquals(sums[sums.length - 1], spread(DOUBLES, arrays, 3).reduce(Op.ADD));
  }

  @Test
  void floatSumsHaveTheBitsOfOneMachine() {
    double[] items = new Random(2).doubles(600_000).toArray();
    List<double[]> arrays =
        List.of(
            Arrays.copyOf(items, 7),
            new double[0],
            Arrays.copyOfRange(items, 7, 33_333),
            Arrays.copyOfRange(items, 33_333, items.length));
    Upsweep.prefixSums(items);
    assertArrayEquals(items, flat(spread(DOUBLES, arrays, 3).inclusiveScan(Op.ADD)));
    assertEquals(items[items.length - 1], spread(DOUBLES, arrays, 4).reduce(Op.ADD));
  }

  @Test
  void sortsPairsStably() {
    int length = 1_500_000;
    double[] tied = {-0.0, 0.0, 0.0, 0.0, Double.NaN, -1, 2};
    double[] keys = new Random(3).ints(length, 0, tied.length).mapToDouble(i -> tied[i]).toArray();
    int[] values = IntStream.range(0, length).toArray();
    List<Tuple2<double[], int[]>> arrays =
        List.of(
            new Tuple2<>(Arrays.copyOf(keys, 900_000), Arrays.copyOf(values, 900_000)),
            new Tuple2<>(
                Arrays.copyOfRange(keys, 900_000, length),
                Arrays.copyOfRange(values, 900_000, length)));
    List<int[]> sorted =
        ArrayRdd.sortPairs(DOUBLES, INTS, spark.parallelizePairs(arrays, 2), 2).values().collect();
    assertArrayEquals(Upsweep.sortedIndices(keys), flat(sorted));
    sorted.forEach(part -> assertTrue(part.length < 0.6 * length));
  }

  @Test
  void topAndQuantilesAreThoseOfOneMachine() {
    int[] sorted = Arrays.stream(flat(UNEVEN)).sorted().toArray();
    assertArrayEquals(Arrays.copyOf(sorted, 100), spread(INTS, UNEVEN, 5).bottom(100));
    assertArrayEquals(new int[] {sorted[sorted.length - 1]}, spread(INTS, UNEVEN, 5).top(1));
    assertArrayEquals(
        new float[] {Float.NaN, 1}, spread(FLOATS, List.of(new float[] {1, Float.NaN}), 2).top(5));

    double[] items = new Random(4).doubles(1002, -1e6, 1e6).toArray();
    List<double[]> arrays =
        List.of(Arrays.copyOf(items, 300), Arrays.copyOfRange(items, 300, 1002));
    double[] quantiles = {0, 0.123, 0.5, 1};
    double[] expected = new double[quantiles.length];
    for (Select.Method method : Select.Method.values()) {
      try (DeviceStream stream = Device.cpu().stream()) {
        Select.quantiles(stream, Items.of(items), quantiles, method, Items.of(expected));
      }
      assertArrayEquals(expected, spread(DOUBLES, arrays, 2).quantiles(method, quantiles));
    }
    assertEquals(-2.5, median(spread(FLOATS, List.of(new float[] {-1, -4, 7, -9}), 2)));
    assertEquals(
        3, median(spread(LONGS, List.of(new long[] {Long.MAX_VALUE, Long.MIN_VALUE, 3}), 1)));
    assertEquals(Double.NaN, median(spread(FLOATS, List.of(new float[] {1, 2, Float.NaN}), 1)));
    assertEquals(Double.NaN, median(ArrayRdd.of(INTS, spark.emptyRDD())));
  }

  private static double median(ArrayRdd<?, ?> rdd) {
    return rdd.quantiles(Select.Method.LINEAR, 0.5)[0];
  }

  @Test
  void aSortOfALongPartitionTakesLittleNativeMemory() {
    long[] peakAndDescents =
        ArrayRdd.random(spark, LONGS, 14 << 20, new Distribution.Bits(), 1, 2)
            .sort(1)
            .arrays()
            .map(
                keys ->
                    new long[] {
                      Device.cpu().memory().peak(),
                      IntStream.range(1, keys.length).filter(i -> keys[i - 1] > keys[i]).count()
                    })
            .first();
    assertTrue(peakAndDescents[0] < (32 + 64) << 20, peakAndDescents[0] + " bytes");
    assertEquals(0, peakAndDescents[1]);
  }

  /** It comes last, since the cluster takes a while to be whole again. */
  @Test
  @Order(Integer.MAX_VALUE)
  void anExecutorThatDiesMidwayChangesNothing(@TempDir Path folder) {
    ArrayRdd<double[], Double> input = ArrayRdd.random(spark, DOUBLES, 3 << 20, NORMAL, 5, 3);
    File mark = folder.resolve("halted").toFile();
    // Its shuffle files go with it.
    JavaRDD<double[]> sorted =
        input
            .sort(4)
            .arrays()
            .map(
                array -> {
                  if (mark.createNewFile()) {
                    Runtime.getRuntime().halt(137);
                  }
                  return array;
                });
    double[] expected = flat(input);
    Arrays.sort(expected);
    Upsweep.prefixSums(expected);
    assertArrayEquals(expected, flat(ArrayRdd.of(DOUBLES, sorted).inclusiveScan(Op.ADD)));
    assertTrue(mark.exists());
  }

  @Test
  void sortsIntoEvenPartitions() {
    int[] periodic = IntStream.range(0, 1 << 16).map(i -> i % 64).toArray();
    for (List<int[]> input :
        List.of(UNEVEN, List.of(periodic), List.of(new int[50_000], new int[] {1}))) {
      int[] expected = Arrays.stream(flat(input)).sorted().toArray();
      for (int partitions : new int[] {1, 5}) {
        List<int[]> sorted = spread(INTS, input, 3).sort(partitions).arrays().collect();
        assertArrayEquals(expected, flat(sorted));
        assertEquals(partitions, sorted.size());
        sorted.forEach(part -> assertTrue(part.length < 1.3 * expected.length / partitions));
      }
    }
  }

  @Test
  void sortsFloatsAsJavaDoes() {
    double[] keys = {Double.NaN, 0.0, -0.0, 1, Double.NEGATIVE_INFINITY, -0.0, Double.NaN, -2, 0.0};
    double[] sorted = flat(spread(DOUBLES, List.of(keys), 2).sort(4));
    Arrays.sort(keys);
    assertArrayEquals(keys, sorted);
  }

  @Test
  void narrowAndEqualItems() {
    assertArrayEquals(
        new byte[] {-1, 0, 5},
        spread(BYTES, List.of(new byte[] {5, -1, 0}), 1).sort(1).arrays().first());
    ArrayRdd<short[], Short> equal =
        spread(SHORTS, List.of(new short[] {7, 7}, new short[] {7}), 2);
    assertEquals((short) 21, equal.sort(3).reduce(Op.ADD));
  }

  @Test
  void nothingAtAll() {
    ArrayRdd<int[], Integer> none = ArrayRdd.of(INTS, spark.emptyRDD());
    assertEquals(Integer.MAX_VALUE, none.reduce(Op.MIN));
    assertEquals(0, none.inclusiveScan(Op.ADD).arrays().count());
    assertEquals(0, flat(none.sort(2).arrays().collect()).length);
    assertEquals(0, flat(spread(INTS, List.of(new int[0]), 1).sort(2).arrays().collect()).length);
    assertEquals(0, ArrayRdd.random(spark, FLOATS, 0, NORMAL, 1, 2).arrays().count());
  }

  @Test
  void randomValuesDoNotDependOnThePartitions() {
    int length = (2 << 20) + 3;
    double[] values = flat(ArrayRdd.random(spark, DOUBLES, length, NORMAL, 42, 1));
    assertArrayEquals(values, flat(ArrayRdd.random(spark, DOUBLES, length, NORMAL, 42, 5)));

    // The third block starts 2^33 words in, and a double takes two.
    double[] last = new double[3];
    try (DeviceStream stream = Device.cpu().stream();
        Generator philox =
            new Generator(
                stream, Generator.Engine.PHILOX, 42, new GeneratorOptions().offset(1L << 32))) {
      philox.fill(stream, Items.of(last), NORMAL);
    }
    assertArrayEquals(last, Arrays.copyOfRange(values, 2 << 20, values.length));
  }

  @Test
  void retriedTasksGiveTheSameBits() {
    ArrayRdd<double[], Double> steady =
        ArrayRdd.random(spark, DOUBLES, (1 << 20) + 1000, NORMAL, 7, 2);
    ArrayRdd<double[], Double> retried = flaky(DOUBLES, steady);
    assertEquals(steady.reduce(Op.ADD), retried.reduce(Op.ADD));
    assertArrayEquals(
        flat(steady.inclusiveScan(Op.ADD)), flat(flaky(DOUBLES, retried.inclusiveScan(Op.ADD))));
    assertArrayEquals(
        steady.sort(2).arrays().collect().toArray(),
        flaky(DOUBLES, retried.sort(2)).arrays().collect().toArray());
  }

  @Test
  void aTaskOpensTheGpuThatItWasAssigned() {
    JavaRDD<int[]> onGpus =
        spark
            .parallelize(List.of(new int[] {1}), 1)
            .withResources(
                new ResourceProfileBuilder()
                    .require(new TaskResourceRequests().resource("gpu", 1))
                    .build());
    String refusal =
        assertThrows(UpsweepException.class, () -> Device.open("cuda:" + Cluster.ABSENT_GPU))
            .getMessage();
    SparkException failure =
        assertThrows(SparkException.class, () -> ArrayRdd.of(INTS, onGpus).reduce(Op.ADD));
    assertEquals(refusal, failure.getCause().getMessage());
  }

  @Test
  void badArgumentsFailOnTheDriver() {
    assertThrows(IllegalArgumentException.class, () -> spread(INTS, UNEVEN, 1).sort(0));
    assertThrows(
        IllegalArgumentException.class, () -> ArrayRdd.random(spark, FLOATS, -1, NORMAL, 1, 1));
    assertThrows(
        IllegalArgumentException.class, () -> ArrayRdd.random(spark, INTS, 10, NORMAL, 1, 1));
  }
}
