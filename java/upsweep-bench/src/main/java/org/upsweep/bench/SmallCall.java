package org.upsweep.bench;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.upsweep.Device;
import org.upsweep.DeviceBuffer;
import org.upsweep.DeviceStream;
import org.upsweep.Operator;
import org.upsweep.Scan;
import org.upsweep.Type;

/** A short scan of device buffers. src/main/c/small_call.c makes the same calls from C. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 200, timeUnit = TimeUnit.MILLISECONDS)
public class SmallCall {
  private static final int LENGTH = 1024;

  @Param({"cpu", "cuda"})
  String name;

  private DeviceStream stream;
  private DeviceBuffer<Integer> ones;
  private DeviceBuffer<Integer> sums;

  @Setup
  public void open() {
    stream = Device.open(name).stream();
    ones = stream.zeros(Type.I32, LENGTH);
    sums = stream.zeros(Type.I32, LENGTH);
    stream.fill(ones, 1);
  }

  @TearDown
  public void check() {
    if (sums.get(stream, LENGTH - 1) != LENGTH) {
      throw new IllegalStateException("the sums are wrong");
    }
  }

  @Benchmark
  public void scan() {
    Scan.inclusive(stream, ones, sums, Operator.add());
  }

  @Benchmark
  public void scanAndWait() {
    scan();
    stream.synchronize();
  }
}
