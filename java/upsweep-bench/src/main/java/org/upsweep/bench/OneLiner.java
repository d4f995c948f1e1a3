package org.upsweep.bench;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.upsweep.Upsweep;

/** {@code Upsweep.sort} against the JDK. {@code UPSWEEP_DEVICE=cpu} keeps it off a GPU. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(value = 1, jvmArgsAppend = "-Xms4g")
@Warmup(iterations = 3)
@Measurement(iterations = 7)
public class OneLiner {
  @Param("26")
  int log2Length;

  private Keys keys;

  @Setup
  public void draw() {
    keys = new Keys(log2Length);
  }

  @Setup(Level.Iteration)
  public void reset() {
    keys.reset();
  }

  @TearDown
  public void check() {
    keys.checkSorted();
  }

  @Benchmark
  public void parallelSort() {
    Arrays.parallelSort(keys.items);
  }

  @Benchmark
  public void upsweepSort() {
    Upsweep.sort(keys.items);
  }
}
