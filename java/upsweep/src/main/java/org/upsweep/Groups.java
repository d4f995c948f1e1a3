package org.upsweep;

/**
 * Reductions by an unsorted index. A group's result is that of its own items in their order, with
 * the same bits in every run. An index that names no group is invalid data.
 *
 * <p>With {@link Option#offsets}, the indices are the order that {@link #arrange} wrote with those.
 */
public final class Groups {
  private Groups() {}

  /**
   * Reduces {@code values[i]} into {@code output[indices[i]]}. {@link Option}s: length, offsets,
   * ONTO_OUTPUT, a float order, correction.
   */
  public static void reduce(
      DeviceStream stream,
      Items<?> indices,
      Items<?> values,
      Items<?> output,
      Reduction reduction,
      Option... options) {
    reduceRows(stream, indices, values, 1, output, reduction, options);
  }

  /** Like {@link #reduce}, for rows of {@code width} values and results. */
  public static void reduceRows(
      DeviceStream stream,
      Items<?> indices,
      Items<?> values,
      long width,
      Items<?> output,
      Reduction reduction,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_group_reduce(
                call.handle(stream),
                call.input(indices),
                call.input(values),
                Call.size("the width", width),
                call.output(output),
                reduction.code,
                Option.pass(call, output, options)));
  }

  /** Writes the number of items of each group. {@link Option}s: length, offsets. */
  public static void count(
      DeviceStream stream, Items<?> indices, Items<?> counts, Option... options) {
    Call.run(
        call ->
            Api.upsweep_group_count(
                call.handle(stream),
                call.input(indices),
                call.output(counts),
                Option.pass(call, counts, options)));
  }

  /**
   * Lists the items of each group, for several reductions to share: those of group {@code g} are in
   * {@code order} from {@code offsets[g]} up to {@code offsets[g + 1]}. {@link Option}: length.
   */
  public static void arrange(
      DeviceStream stream,
      Items<?> indices,
      Items<Integer> order,
      Items<Integer> offsets,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_group_arrange(
                call.handle(stream),
                call.input(indices),
                call.output(order),
                call.output(offsets),
                Option.pass(call, order, options)));
  }
}
