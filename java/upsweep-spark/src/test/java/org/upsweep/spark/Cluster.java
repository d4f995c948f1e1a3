package org.upsweep.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Two executor processes on loopback. */
final class Cluster {
  /** Where the GPU is that tasks are offered, by a stand-in for nvidia-smi. No machine has it. */
  static final String ABSENT_GPU = "0000FFFF:FF:00.0";

  private Cluster() {}

  private static Path script(Path path, String line) throws IOException {
    Files.writeString(path, "#!/bin/sh\n" + line + "\n");
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
  }

  /** Its tasks use the CPU, unless they ask for the absent GPU. */
  static JavaSparkContext start() throws IOException {
    SparkConf settings = offering("3");
    script(home().resolve("nvidia-smi"), "[ $1 = --id=3 ] && echo " + ABSENT_GPU);
    return new JavaSparkContext(
        settings.setExecutorEnv("PATH", home() + ":" + System.getenv("PATH")));
  }

  /** Each of its tasks gets the machine's first GPU. */
  static JavaSparkContext startOnGpu() throws IOException {
    return new JavaSparkContext(offering("0").set("spark.task.resource.gpu.amount", "1"));
  }

  private static Path home() {
    return Path.of(System.getenv("SPARK_HOME"));
  }

  private static SparkConf offering(String gpu) throws IOException {
    Files.createDirectories(home().resolve("jars"));
    String answer = "echo '{\"name\": \"gpu\", \"addresses\": [\"" + gpu + "\"]}'";
    Path discovery = script(home().resolve("gpus"), answer);
    return new SparkConf()
        .setMaster("local-cluster[2,1,1024]")
        .setAppName("upsweep-spark tests")
        .set("spark.ui.enabled", "false")
        // Waits for both executors.
        .set("spark.cores.max", "2")
        .set("spark.scheduler.minRegisteredResourcesRatio", "1")
        .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "5min")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.driver.bindAddress", "127.0.0.1")
        .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
        .set("spark.worker.resource.gpu.amount", "1")
        .set("spark.worker.resource.gpu.discoveryScript", discovery.toString())
        .set("spark.executor.resource.gpu.amount", "1");
  }
}
