package org.upsweep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a subclass's tests on the CPU, and on the first GPU if there is one. */
@ParameterizedClass(name = "on {0}")
@MethodSource("devices")
abstract class OnEveryDevice {
  @Parameter Device device;
  DeviceStream stream;
  private Scope scope;

  static List<Device> devices() {
    boolean gpu = Device.cudaCount() > 0 || "1".equals(System.getenv("UPSWEEP_REQUIRE_GPU"));
    return gpu ? List.of(Device.cpu(), Device.cuda(0)) : List.of(Device.cpu());
  }

  @BeforeEach
  void openStream() {
    scope = new Scope();
    stream = device.stream();
  }

  @AfterEach
  void closeAll() {
    scope.close();
  }

  DeviceBuffer<Integer> ints(int... items) {
    return stream.upload(Items.of(items));
  }

  DeviceBuffer<Integer> zeros(long length) {
    return stream.zeros(Type.I32, length);
  }

  DeviceBuffer<Byte> text(String text) {
    return stream.upload(Items.of(text.getBytes(UTF_8)));
  }

  void assertHolds(Items<Integer> items, int... expected) {
    assertArrayEquals(expected, items.toInts(stream));
  }

  /** Waits too, since a GPU reports invalid data only then. */
  UpsweepException assertFails(UpsweepException.Status status, Runnable call) {
    UpsweepException error =
        assertThrows(
            UpsweepException.class,
            () -> {
              call.run();
              stream.synchronize();
            });
    assertEquals(status, error.status(), error.getMessage());
    return error;
  }
}
