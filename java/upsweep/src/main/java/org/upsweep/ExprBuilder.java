package org.upsweep;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns {@link Expr}s into an {@code upsweep_expr} that lasts for one {@link Call}. */
final class ExprBuilder {
  /** {@code upsweep_expr_parameter} or {@code upsweep_expr_constant}. */
  interface Literal {
    int add(long expr, int type, long number, long value);
  }

  /** {@code upsweep_expr_cast} or {@code upsweep_expr_bit_cast}. */
  interface Conversion {
    int add(long expr, int operand, int type, long value);
  }

  /** An array of the expression. Items are equal only to themselves. */
  private record Input(Items<?> items, Type<?> part, int access, boolean isTable) {
    Input(Items<?> items, int access, boolean isTable) {
      this(items, items.type, access, isTable);
    }
  }

  static final int INDEX = 0;
  static final int ROW = 1;
  static final int COLUMN = 2;
  static final int PER_ITEM = 0;
  static final int SCALAR = 1;
  static final int PER_ROW = 2;
  static final int FUSED = 3;
  private static final int ARRAY_BYTES = 32;
  private static final int FUSED_BYTES = 48;

  private final Call call;
  private final long expr;
  private final Map<Expr<?>, Integer> values = new IdentityHashMap<>();
  private final List<Input> inputs = new ArrayList<>();

  /** The values of each input, or the number of a table. */
  private final Map<Input, int[]> declared = new HashMap<>();

  private long length = -1;
  private long width;

  ExprBuilder(Call call) {
    this.call = call;
    expr = call.temporary((inner, out) -> Api.upsweep_expr_create(out), Api::upsweep_expr_destroy);
  }

  /** The {@code upsweep_function} of a lambda, which gets {@code count} items of this type. */
  static <T> long trace(
      Call call, Type<T> type, int count, Function<List<Expr<T>>, Expr<?>> lambda) {
    ExprBuilder builder = new ExprBuilder(call);
    List<Expr<T>> arguments =
        Stream.generate(() -> Expr.argument(type, builder.input(type, 1)[0])).limit(count).toList();
    builder.output(lambda.apply(arguments));
    if (!builder.inputs.isEmpty()) {
      throw new IllegalArgumentException("an operator or a bucket function cannot read arrays");
    }
    return builder.function();
  }

  /** Declares the next output. */
  ExprBuilder output(Expr<?> result) {
    return output(List.of(result));
  }

  /** Declares the next output, whose item is these values. */
  ExprBuilder output(List<? extends Expr<?>> results) {
    int[] parts = results.stream().mapToInt(this::valueOf).toArray();
    Call.run(inner -> Api.upsweep_expr_output(expr, inner.ints(parts), parts.length));
    return this;
  }

  boolean reads(Items<?> items) {
    return inputs.stream().anyMatch(input -> input.items == items);
  }

  /** The number of items. */
  long length() {
    if (length < 0) {
      throw new IllegalArgumentException(
          "the expression has no column or index to give its length");
    }
    return length;
  }

  /** The {@code upsweep_array} of the outputs' items. {@code pass} gives that of an input. */
  long array(Function<Items<?>, Long> pass) {
    Struct accesses = call.struct(Integer.BYTES * inputs.size());
    inputs.forEach(input -> accesses.putInt(input.access));
    long arrays = sideBySide(call, inputs.stream().map(input -> pass.apply(input.items)).toList());
    Struct fused =
        call.sized(FUSED_BYTES).putLong(function()).putLong(arrays).putLong(inputs.size());
    return call.array(
        fused.putLong(accesses.address()).putLong(width).address(), 0, length(), Type.U8, FUSED);
  }

  /** Copies the {@code upsweep_array}s at these addresses into one list. */
  static long sideBySide(Call call, List<Long> arrays) {
    Struct list = call.struct(ARRAY_BYTES * arrays.size());
    arrays.forEach(array -> list.bytes().put(Call.memory(array, ARRAY_BYTES)));
    return list.address();
  }

  ExprBuilder withLength(long items) {
    if (length >= 0 && length != items) {
      throw new IllegalArgumentException(
          "the expression has both " + length + " and " + items + " items");
    }
    length = Call.size("a length", items);
    return this;
  }

  ExprBuilder inRowsOf(long items) {
    if (items < 1) {
      throw new IllegalArgumentException("a row has at least one item, not " + items);
    }
    if (width > 0 && width != items) {
      throw new IllegalArgumentException(
          "the expression has rows of both " + width + " and " + items + " items");
    }
    width = items;
    return this;
  }

  int[] column(Items<?> items, Type<?> part) {
    return withLength(items.length).declare(new Input(items, part, PER_ITEM, false));
  }

  int scalar(Items<?> item) {
    return declare(new Input(item, SCALAR, false))[0];
  }

  int perRow(Items<?> items) {
    return declare(new Input(items, PER_ROW, false))[0];
  }

  int lookup(Items<?> table, int index, int missing) {
    int number = declare(new Input(table, PER_ITEM, true))[0];
    return Call.getInt((inner, out) -> Api.upsweep_expr_lookup(expr, number, index, missing, out));
  }

  int position(int position, Type<?> type) {
    return Call.getInt((inner, out) -> Api.upsweep_expr_position(expr, position, type.code, out));
  }

  int literal(Literal kind, Type<?> type, byte[] bytes) {
    return Call.getInt((inner, out) -> kind.add(expr, type.code, inner.bytes(bytes), out));
  }

  int convert(Conversion kind, int operand, Type<?> type) {
    return Call.getInt((inner, out) -> kind.add(expr, operand, type.code, out));
  }

  int apply(String operation, int[] operands) {
    return Call.getInt(
        (inner, out) ->
            Api.upsweep_expr_apply(
                expr, inner.text(operation), inner.ints(operands), operands.length, out));
  }

  private int[] declare(Input input) {
    return declared.computeIfAbsent(
        input,
        absent -> {
          inputs.add(input);
          Type<?> type = input.part;
          return input.isTable
              ? new int[] {
                (int) Call.getLong((inner, out) -> Api.upsweep_expr_table(expr, type.code, out))
              }
              : input(type, Math.max(input.items.type.size() / type.size(), 1));
        });
  }

  private int[] input(Type<?> type, int parts) {
    return Call.read(
        Integer.BYTES * parts,
        (inner, out) -> Api.upsweep_expr_input(expr, type.code, parts, out),
        out -> IntStream.generate(out::getInt).limit(parts).toArray());
  }

  private long function() {
    return call.temporary(
        (inner, out) -> Api.upsweep_expr_function(expr, out), Api::upsweep_function_destroy);
  }

  /** Without recursion, so that a long chain meets the library's limit and not the stack's. */
  private int valueOf(Expr<?> result) {
    Deque<Expr<?>> pending = new ArrayDeque<>(List.of(result));
    while (!pending.isEmpty()) {
      Expr<?> next = pending.peek();
      List<Expr<?>> missing = next.operands.stream().filter(it -> !values.containsKey(it)).toList();
      if (missing.isEmpty()) {
        int[] operands = next.operands.stream().mapToInt(values::get).toArray();
        values.computeIfAbsent(pending.pop(), ready -> ready.step.addTo(this, operands));
      } else {
        pending.push(missing.get(0));
      }
    }
    return values.get(result);
  }
}
