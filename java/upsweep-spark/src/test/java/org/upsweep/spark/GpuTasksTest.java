package org.upsweep.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.upsweep.spark.ArrayType.DOUBLES;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;
import org.upsweep.Device;
import org.upsweep.Distribution;
import org.upsweep.Select;
import scala.Tuple2;

class GpuTasksTest {
  private static Object[] results(JavaSparkContext spark, boolean isGpu) {
    List<Boolean> devices =
        spark.parallelize(List.of(0, 1, 2, 3), 4).map(it -> TaskDevice.get().isGpu()).collect();
    assertEquals(Set.of(isGpu), Set.copyOf(devices));

    ArrayRdd<double[], Double> items =
        ArrayRdd.random(spark, DOUBLES, 2_500_001, new Distribution.Normal(0, 1), 7, 3);
    ArrayRdd<double[], Double> sums = items.inclusiveScan(Op.ADD);
    JavaPairRDD<double[], double[]> pairs = sums.arrays().mapToPair(it -> new Tuple2<>(it, it));
    return new Object[] {
      items.reduce(Op.ADD),
      items.top(100),
      items.quantiles(Select.Method.LINEAR, 0.01, 0.5),
      sums.arrays().collect().toArray(),
      items.sort(2).arrays().collect().toArray(),
      ArrayRdd.sortPairs(DOUBLES, DOUBLES, pairs, 2).values().collect().toArray()
    };
  }

  @Test
  void giveTheBitsOfTasksOnTheCpu() throws IOException {
    assumeTrue(Device.cudaCount() > 0 || "1".equals(System.getenv("UPSWEEP_REQUIRE_GPU")));
    Object[] expected;
    try (JavaSparkContext spark = Cluster.start()) {
      expected = results(spark, false);
    }
    try (JavaSparkContext spark = Cluster.startOnGpu()) {
      assertArrayEquals(expected, results(spark, true));
    }
  }
}
