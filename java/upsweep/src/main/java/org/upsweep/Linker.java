package org.upsweep;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** Joins pieces of device code. */
public final class Linker {
  /** The result, and what the linker said. */
  public record Linked(Code cubin, String log) {}

  private Linker() {}

  /** Links {@code inputs} into a cubin for a GPU. */
  public static Linked link(Device device, JitOptions options, Code... inputs) {
    List<Code> codes = List.of(inputs);
    return Call.read(
        4 * Long.BYTES,
        (call, out) -> {
          Struct list = call.struct(24 * codes.size());
          for (Code code : codes) {
            list.putLong(call.bytes(code.bytes))
                .putLong(code.bytes.length)
                .putInt(code.kind.code)
                .putInt(0);
          }
          return Api.upsweep_link(
              call.handle(device),
              list.address(),
              codes.size(),
              options.pass(call),
              out,
              out + 2 * Long.BYTES);
        },
        out ->
            new Linked(
                new Code(Code.Kind.CUBIN, Call.takeBytes(out)),
                new String(Call.takeBytes(out), UTF_8)));
  }
}
