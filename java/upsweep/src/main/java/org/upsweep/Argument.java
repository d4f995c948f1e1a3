package org.upsweep;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;

/** An argument of a {@link Kernel}. */
public final class Argument {
  private static final int BYTES = 32;

  /** Fills in an {@code upsweep_argument}. */
  private final BiConsumer<Call, long[]> fields;

  private Argument(BiConsumer<Call, long[]> fields) {
    this.fields = fields;
  }

  /** Items that the kernel only reads. It gets their address. */
  public static Argument input(DeviceView<?> items) {
    return new Argument((call, fields) -> fields[0] = call.input(items));
  }

  /** Items that it writes, and may read. */
  public static Argument output(DeviceView<?> items) {
    return new Argument((call, fields) -> fields[1] = call.output(items));
  }

  /** A number, of the C type that matches its class. */
  public static Argument value(Number number) {
    return struct(Type.of(number).encode(number));
  }

  /** The bytes of a struct that is passed by value. */
  public static Argument struct(byte[] bytes) {
    byte[] copy = bytes.clone();
    return new Argument(
        (call, fields) -> {
          fields[2] = call.bytes(copy);
          fields[3] = copy.length;
        });
  }

  static long pass(Call call, List<Argument> arguments) {
    Struct list = call.struct(BYTES * arguments.size());
    for (Argument argument : arguments) {
      long[] fields = new long[BYTES / Long.BYTES];
      argument.fields.accept(call, fields);
      Arrays.stream(fields).forEach(list::putLong);
    }
    return list.address();
  }
}
