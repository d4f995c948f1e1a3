package org.upsweep.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.upsweep.Device;
import org.upsweep.DeviceStream;
import org.upsweep.Scope;

/** The device that Spark assigned to the running task. */
public final class TaskDevice {
  /** Spark reuses its threads, and gives each one task at a time, so no two tasks share a pool. */
  private static final ThreadLocal<Map<Integer, Device>> CPUS =
      ThreadLocal.withInitial(HashMap::new);

  private static final Map<String, String> BUS_IDS = new ConcurrentHashMap<>();

  private TaskDevice() {}

  /**
   * The first address of the task's "gpu" resource, as {@code nvidia-smi} names it, or else as many
   * CPU threads as the task has cores. On the driver it is the CPU.
   */
  public static Device get() {
    TaskContext task = TaskContext.get();
    if (task == null) {
      return Device.cpu();
    }
    ResourceInformation gpus = task.resourcesJMap().get("gpu");
    if (gpus != null && gpus.addresses().length > 0) {
      return Device.open("cuda:" + BUS_IDS.computeIfAbsent(gpus.addresses()[0], TaskDevice::busId));
    }
    return CPUS.get().computeIfAbsent(task.cpus(), Device::cpu);
  }

  /** Spark's discovery script numbers GPUs as {@code nvidia-smi} does, and CUDA may differ. */
  private static String busId(String address) {
    String failure = "nvidia-smi cannot name GPU " + address + ", which Spark assigned: ";
    try {
      Process query =
          new ProcessBuilder(
                  "nvidia-smi",
                  "--id=" + address,
                  "--query-gpu=pci.bus_id",
                  "--format=csv,noheader")
              .redirectErrorStream(true)
              .start();
      String answer = new String(query.getInputStream().readAllBytes(), UTF_8).strip();
      if (query.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(failure + answer);
      }
      return answer;
    } catch (IOException error) {
      throw new UncheckedIOException(failure + error.getMessage(), error);
    }
  }

  /** Gives {@code work} a stream, and then closes all that it made. */
  static <R> R compute(Function<DeviceStream, R> work) {
    Scope scope = new Scope();
    try (scope) {
      return work.apply(get().stream());
    }
  }
}
