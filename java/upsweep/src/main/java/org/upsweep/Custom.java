package org.upsweep;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * The caller's operator, predicate, comparison, bucket function or map: Java for the CPU, CUDA C++
 * for a GPU. What runs it needs the one for its device.
 *
 * <p>Many threads call the Java form at once, each time across the native boundary, so it is far
 * slower than a built-in or an {@link Expr}. Its exception reaches the caller, and leaves outputs
 * on the device unspecified.
 *
 * <p>The CUDA form has no {@code __device__} marks or includes, and needs NVRTC. It defines a type
 * {@code Item}, and a struct {@code Function} with a {@code const} call operator; for a map also
 * the type {@code Output}, and {@code Other} if there is a second array. A comparison says whether
 * its first operand is less. It must return for every item, and touch no memory but its arguments
 * and fields.
 *
 * <pre>{@code
 * Compact.where(stream, items, Custom.of(x -> x > limit, """
 *     using Item = int;
 *     struct Function { int limit; bool operator()(int x) const { return x > limit; } };
 *     """, limit), kept);
 * }</pre>
 */
public final class Custom<F> {
  private final F java;
  private final String cuda;
  private final byte[] fields;

  private Custom(F java, String cuda, Number... fields) {
    this.java = java;
    this.cuda = cuda;
    this.fields = layOut(fields);
  }

  /** For the CPU alone. */
  public static <F> Custom<F> of(F java) {
    return new Custom<>(Objects.requireNonNull(java), null);
  }

  /**
   * For every device.
   *
   * @param fields the values of the struct's fields, in order, each of the C type that matches its
   *     class. Other values compile nothing new.
   */
  public static <F> Custom<F> of(F java, String cuda, Number... fields) {
    return new Custom<>(Objects.requireNonNull(java), Objects.requireNonNull(cuda), fields);
  }

  /** For GPUs alone. */
  public static <F> Custom<F> cuda(String cuda, Number... fields) {
    return new Custom<>(null, Objects.requireNonNull(cuda), fields);
  }

  /** As C lays out a struct: each field, and the end, at a multiple of its size. */
  private static byte[] layOut(Number[] fields) {
    ByteBuffer struct = ByteBuffer.allocate(Long.BYTES * fields.length);
    int widest = 1;
    for (Number field : fields) {
      Type<?> type = Type.of(field);
      struct.position(roundUp(struct.position(), type.size())).put(type.encode(field));
      widest = Math.max(widest, type.size());
    }
    return Arrays.copyOf(struct.array(), roundUp(struct.position(), widest));
  }

  private static int roundUp(int bytes, int powerOfTwo) {
    return (bytes + powerOfTwo - 1) & -powerOfTwo;
  }

  static <T> long operator(Call call, Custom<BinaryOperator<T>> custom, Type<T> type) {
    return custom.pass(
        call, (a, b, result) -> type.write(result, custom.java.apply(type.read(a), type.read(b))));
  }

  static <T> long predicate(Call call, Custom<Predicate<T>> custom, Type<T> type) {
    return custom.pass(call, (a, b, result) -> answer(result, custom.java.test(type.read(a))));
  }

  static <T> long less(Call call, Custom<Comparator<T>> custom, Type<T> type) {
    return custom.pass(
        call,
        (a, b, result) -> answer(result, custom.java.compare(type.read(a), type.read(b)) < 0));
  }

  static <T> long bucket(Call call, Custom<ToIntFunction<T>> custom, Type<T> type) {
    return custom.pass(
        call, (a, b, result) -> Type.U32.write(result, custom.java.applyAsInt(type.read(a))));
  }

  static <T, R> long map(Call call, Custom<Function<T, R>> custom, Type<T> type, Type<R> output) {
    return custom.pass(
        call, (a, b, result) -> output.write(result, custom.java.apply(type.read(a))));
  }

  static <T, U, R> long zip(
      Call call, Custom<BiFunction<T, U, R>> custom, Type<T> type, Type<U> other, Type<R> output) {
    return custom.pass(
        call,
        (a, b, result) -> output.write(result, custom.java.apply(type.read(a), other.read(b))));
  }

  private static void answer(long result, boolean holds) {
    Type.U8.write(result, holds ? 1 : 0);
  }

  /** Made for each call, so that the items are read and written as that call's real types. */
  private long pass(Call call, Callbacks.Target code) {
    long snippet = cuda == null ? 0 : call.text(cuda);
    long parameters = call.bytes(fields);
    Failure failure = call.failure();
    Callbacks.Target guarded = (a, b, result) -> failure.attempt(() -> code.call(a, b, result));
    return call.temporary(
        (inner, out) ->
            java == null
                ? Api.upsweep_function_create(0, 0, 0, snippet, parameters, fields.length, out)
                : Api.upsweep_function_create(
                    Callbacks.ITEM,
                    Callbacks.register(guarded),
                    Callbacks.RELEASE,
                    snippet,
                    parameters,
                    fields.length,
                    out),
        Api::upsweep_function_destroy);
  }
}
