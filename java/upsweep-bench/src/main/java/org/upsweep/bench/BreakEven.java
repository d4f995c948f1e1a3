package org.upsweep.bench;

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
import org.upsweep.Device;
import org.upsweep.DeviceStream;
import org.upsweep.Items;
import org.upsweep.Sort;

/**
 * A Java array sorted on each device, transfers included, on a new stream as the one-liner does.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(value = 1, jvmArgsAppend = "-Xms4g")
@Warmup(iterations = 2, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 4, time = 200, timeUnit = TimeUnit.MILLISECONDS)
public class BreakEven {
  @Param({"12", "13", "14", "15", "16", "18", "20", "22", "24", "26"})
  int log2Length;

  @Param({"cpu", "cuda"})
  String name;

  private Device device;
  private Keys keys;

  @Setup
  public void open() {
    device = Device.open(name);
    keys = new Keys(log2Length);
  }

  @Setup(Level.Invocation)
  public void reset() {
    keys.reset();
  }

  @TearDown
  public void check() {
    keys.checkSorted();
  }

  @Benchmark
  public void sort() {
    try (DeviceStream stream = device.stream()) {
      Sort.keys(stream, Items.of(keys.items));
    }
  }
}
