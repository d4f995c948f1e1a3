package org.upsweep.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Two executor processes on loopback. */
final class Cluster {
  /** Offered to the tasks that ask for a GPU. No machine has it. */
  static final String ABSENT_GPU = "999";

  private Cluster() {}

  static JavaSparkContext start() throws IOException {
    Path home = Path.of(System.getenv("SPARK_HOME"));
    Files.createDirectories(home.resolve("jars"));
    Path discovery = home.resolve("gpus");
    Files.writeString(
        discovery,
        "#!/bin/sh\necho '{\"name\": \"gpu\", \"addresses\": [\"" + ABSENT_GPU + "\"]}'\n");
    Files.setPosixFilePermissions(discovery, PosixFilePermissions.fromString("rwx------"));

    return new JavaSparkContext(
        new SparkConf()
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
            .set("spark.executor.resource.gpu.amount", "1"));
  }
}
