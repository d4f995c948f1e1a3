package org.upsweep;

import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * Copies keys bucket by bucket, each bucket in input order. {@code offsets} has one index more than
 * there are buckets, and gets their starts.
 */
public final class Split {
  /** Says which bucket a key is in. */
  public static final class Buckets<K> {
    private final int firstBit;
    private final int endBit;
    private final NativeFunction<K> function;

    private Buckets(int firstBit, int endBit, NativeFunction<K> function) {
      this.firstBit = firstBit;
      this.endBit = endBit;
      this.function = function;
    }

    /** By the key's bits from {@code first} up to {@code end}, at most 32 of them. */
    public static <K> Buckets<K> bits(int first, int end) {
      if (first < 0 || end < first) {
        throw new IllegalArgumentException("no key has bits from " + first + " up to " + end);
      }
      return new Buckets<>(first, end, null);
    }

    /** By a function, which is asked several times for each key. */
    public static <K> Buckets<K> of(Custom<ToIntFunction<K>> function) {
      Objects.requireNonNull(function);
      return new Buckets<>(0, 0, (call, type) -> Custom.bucket(call, function, type));
    }

    /** By a lambda over {@link Expr}s, which each call runs once. It serves every device. */
    public static <K> Buckets<K> traced(Function<Expr<K>, Expr<Integer>> function) {
      Objects.requireNonNull(function);
      return new Buckets<>(
          0,
          0,
          (call, type) ->
              ExprBuilder.trace(call, type, 1, it -> function.apply(it.get(0)).cast(Type.U32)));
    }
  }

  private Split() {}

  public static <K> void keys(
      DeviceStream stream,
      Items<K> keys,
      Buckets<K> buckets,
      Items<K> splitKeys,
      Items<?> offsets) {
    Call.run(call -> invoke(call, stream, keys, 0, buckets, splitKeys, 0, offsets));
  }

  public static <K, V> void pairs(
      DeviceStream stream,
      Items<K> keys,
      Items<V> values,
      Buckets<K> buckets,
      Items<K> splitKeys,
      Items<V> splitValues,
      Items<?> offsets) {
    Call.run(
        call ->
            invoke(
                call,
                stream,
                keys,
                call.input(values),
                buckets,
                splitKeys,
                call.output(splitValues),
                offsets));
  }

  private static <K> int invoke(
      Call call,
      DeviceStream stream,
      Items<K> keys,
      long values,
      Buckets<K> buckets,
      Items<K> splitKeys,
      long splitValues,
      Items<?> offsets) {
    long queue = call.handle(stream);
    long from = call.input(keys);
    long to = call.output(splitKeys);
    long starts = call.output(offsets);
    if (buckets.function == null) {
      return Api.upsweep_split(
          queue, from, values, to, splitValues, starts, buckets.firstBit, buckets.endBit);
    }
    long function = buckets.function.pass(call, keys.type);
    return Api.upsweep_split_by(queue, from, values, to, splitValues, starts, function);
  }
}
