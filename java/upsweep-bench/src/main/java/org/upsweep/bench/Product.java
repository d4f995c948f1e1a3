package org.upsweep.bench;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.upsweep.Device;
import org.upsweep.DeviceStream;
import org.upsweep.Elementwise;
import org.upsweep.Expr;
import org.upsweep.Items;
import org.upsweep.Type;

/** The expression {@code a * b} on the CPU, against a plain loop. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class Product {
  private static final int LENGTH = 1 << 20;

  private final double[] a = new Random(1).doubles(LENGTH).toArray();
  private final double[] b = new Random(2).doubles(LENGTH).toArray();
  private final double[] products = new double[LENGTH];
  private final DeviceStream stream = Device.cpu().stream();
  private final Items<Double> bufferA = stream.upload(Items.of(a));
  private final Items<Double> bufferB = stream.upload(Items.of(b));
  private final Items<Double> bufferProducts = stream.zeros(Type.F64, LENGTH);

  @Setup
  public void check() {
    onBuffers();
    onArrays();
    double[] fromArrays = products.clone();
    loop();
    if (!Arrays.equals(products, fromArrays)
        || !Arrays.equals(products, bufferProducts.toDoubles(stream))) {
      throw new AssertionError("the products are wrong");
    }
  }

  @Benchmark
  public void loop() {
    for (int i = 0; i < LENGTH; i++) {
      products[i] = a[i] * b[i];
    }
  }

  @Benchmark
  public void onBuffers() {
    Elementwise.evaluate(stream, Expr.of(bufferA).times(Expr.of(bufferB)), bufferProducts);
  }

  /** A call copies Java's arrays. */
  @Benchmark
  public void onArrays() {
    Elementwise.evaluate(
        stream, Expr.of(Items.of(a)).times(Expr.of(Items.of(b))), Items.of(products));
  }
}
