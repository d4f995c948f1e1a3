package org.upsweep;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * CUDA C++ with its headers and options. Compiling it needs NVRTC.
 *
 * @param name the file name that messages show
 * @param headers the text of each name that {@code #include} finds
 * @param options NVRTC's, such as "-DTILE=64"
 */
public record Program(
    String name, String source, Map<String, String> headers, List<String> options) {
  public Program {
    // In a fixed order, on which the kernel cache's key depends.
    headers = Collections.unmodifiableMap(new TreeMap<>(headers));
    options = List.copyOf(options);
  }

  public Program(String name, String source) {
    this(name, source, Map.of(), List.of());
  }

  /** The machine code for an architecture, such as 90 for {@code sm_90}. It needs no GPU. */
  public Code cubin(int architecture) {
    return new Code(
        Code.Kind.CUBIN,
        Call.getBytes((call, out) -> Api.upsweep_program_cubin(pass(call), architecture, out)));
  }

  /** The PTX for an architecture and later ones. It needs no GPU. */
  public Code ptx(int architecture) {
    return new Code(
        Code.Kind.PTX,
        Call.getBytes((call, out) -> Api.upsweep_program_ptx(pass(call), architecture, out)));
  }

  long pass(Call call) {
    Struct struct = call.sized(64).putLong(call.text(name)).putLong(call.text(source));
    struct
        .putLong(texts(call, headers.keySet()))
        .putLong(texts(call, headers.values()))
        .putLong(headers.size());
    return struct.putLong(texts(call, options)).putLong(options.size()).address();
  }

  private static long texts(Call call, Collection<String> texts) {
    return call.longs(texts.stream().mapToLong(call::text).toArray());
  }
}
