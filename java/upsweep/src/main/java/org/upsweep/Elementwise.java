package org.upsweep;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Computes each output of the inputs at its own index. {@link Option}: length. */
public final class Elementwise {
  private Elementwise() {}

  /**
   * Stores an expression's items. The output may be the very {@code Items} of one of its columns.
   */
  public static <T> void evaluate(
      DeviceStream stream, Expr<T> value, Items<T> output, Option... options) {
    evaluate(stream, List.of(value.into(output)), options);
  }

  /** Likewise for up to eight at once, all of which see the columns as they were before. */
  public static void evaluate(
      DeviceStream stream, List<? extends Expr.Stored<?>> results, Option... options) {
    if (results.isEmpty()) {
      throw new IllegalArgumentException("there is nothing to evaluate");
    }
    Items<?> first = results.get(0).output();
    Call.run(
        call -> {
          ExprBuilder builder = new ExprBuilder(call).withLength(first.length);
          results.forEach(result -> builder.output(result.values()));
          // No item is trusted, so a race on Java's memory can spoil only the result.
          Map<Items<?>, Long> passed = new IdentityHashMap<>();
          for (Expr.Stored<?> result : results) {
            Items<?> output = result.output();
            boolean isRead = options.length > 0 || builder.reads(output);
            passed.put(output, output.pass(call, isRead ? Access.UPDATE : Access.RECEIVE));
          }
          List<Long> outputs = results.stream().map(result -> passed.get(result.output())).toList();
          return Api.upsweep_evaluate(
              call.handle(stream),
              builder.array(
                  input -> passed.computeIfAbsent(input, it -> it.pass(call, Access.SEND))),
              ExprBuilder.sideBySide(call, outputs),
              outputs.size(),
              Option.pass(call, first, options));
        });
  }

  public static <T, R> void map(
      DeviceStream stream,
      Items<T> input,
      Custom<Function<T, R>> function,
      Items<R> output,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_map(
                call.handle(stream),
                call.input(input),
                0,
                Custom.map(call, function, input.type, output.type),
                call.output(output),
                Option.pass(call, output, options)));
  }

  public static <T, U, R> void zip(
      DeviceStream stream,
      Items<T> input,
      Items<U> other,
      Custom<BiFunction<T, U, R>> function,
      Items<R> output,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_map(
                call.handle(stream),
                call.input(input),
                call.input(other),
                Custom.zip(call, function, input.type, other.type, output.type),
                call.output(output),
                Option.pass(call, output, options)));
  }

  /**
   * Converts each number to the output's type. Integers wrap, floats round to nearest, and a float
   * becomes the nearest integer toward zero that the type has, or 0 for a NaN.
   */
  public static void cast(DeviceStream stream, Items<?> input, Items<?> output, Option... options) {
    Call.run(
        call ->
            Api.upsweep_cast(
                call.handle(stream),
                call.input(input),
                call.output(output),
                Option.pass(call, output, options)));
  }

  /** Writes the index {@code first + i} to {@code output[i]}. The last must fit. */
  public static void iota(DeviceStream stream, Items<?> output, long first) {
    Call.run(
        call ->
            Api.upsweep_iota(
                call.handle(stream),
                output.pass(call, Access.RECEIVE),
                Call.size("the first index", first)));
  }
}
