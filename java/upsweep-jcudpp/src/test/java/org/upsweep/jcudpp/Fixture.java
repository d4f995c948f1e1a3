package org.upsweep.jcudpp;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayDeque;
import java.util.Deque;
import jcuda.jcudpp.CUDPPConfiguration;
import jcuda.jcudpp.CUDPPHandle;
import jcuda.jcudpp.CUDPPHashTableConfig;
import jcuda.jcudpp.CUDPPResult;
import jcuda.jcudpp.JCudpp;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** An instance for each test. The tests are outside JCudpp's package, as its users are. */
abstract class Fixture {
  final CUDPPHandle instance = new CUDPPHandle();
  private final Deque<Runnable> releases = new ArrayDeque<>();

  @BeforeEach
  void createInstance() {
    ok(JCudpp.cudppCreate(instance));
    afterwards(() -> ok(JCudpp.cudppDestroy(instance)));
  }

  @AfterEach
  void release() {
    JCudpp.setExceptionsEnabled(false);
    releases.forEach(Runnable::run);
  }

  void afterwards(Runnable release) {
    releases.push(release);
  }

  static void ok(int result) {
    assertEquals(CUDPPResult.CUDPP_SUCCESS, result);
  }

  static CUDPPConfiguration configuration(int algorithm, int datatype, int options) {
    CUDPPConfiguration config = new CUDPPConfiguration();
    config.algorithm = algorithm;
    config.datatype = datatype;
    config.options = options;
    return config;
  }

  /** It is planned for one element, so most calls are larger than their plan. */
  CUDPPHandle plan(CUDPPConfiguration config, long rowPitch) {
    CUDPPHandle plan = new CUDPPHandle();
    ok(JCudpp.cudppPlan(instance, plan, config, 1, 1, rowPitch));
    afterwards(() -> ok(JCudpp.cudppDestroyPlan(plan)));
    return plan;
  }

  CUDPPHandle plan(int algorithm, int datatype, int options) {
    return plan(configuration(algorithm, datatype, options), 0);
  }

  CUDPPHandle table(int type) {
    CUDPPHashTableConfig config = new CUDPPHashTableConfig();
    config.type = type;
    config.kInputSize = 4;
    config.space_usage = 1.5f;
    CUDPPHandle table = new CUDPPHandle();
    ok(JCudpp.cudppHashTable(instance, table, config));
    afterwards(() -> ok(JCudpp.cudppDestroyHashTable(instance, table)));
    return table;
  }
}
