package org.upsweep.spark;

import java.util.HashMap;
import java.util.Map;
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

  private TaskDevice() {}

  /**
   * The first address of the task's "gpu" resource, which must be a CUDA ordinal, or else as many
   * CPU threads as the task has cores. On the driver it is the CPU.
   */
  public static Device get() {
    TaskContext task = TaskContext.get();
    if (task == null) {
      return Device.cpu();
    }
    ResourceInformation gpus = task.resourcesJMap().get("gpu");
    if (gpus != null && gpus.addresses().length > 0) {
      return Device.open("cuda:" + gpus.addresses()[0]);
    }
    return CPUS.get().computeIfAbsent(task.cpus(), Device::cpu);
  }

  /** Gives {@code work} a stream, and then closes all that it made. */
  static <R> R compute(Function<DeviceStream, R> work) {
    Scope scope = new Scope();
    try (scope) {
      return work.apply(get().stream());
    }
  }
}
