package org.upsweep;

/** A sparse matrix on a device. Any number of streams may multiply by it at once. */
public final class SparseMatrix<T> extends Resource {
  private final Type<T> type;

  /**
   * Copies a matrix of {@code width} columns in compressed sparse row form, and waits. Row {@code
   * i} has the entries from {@code offsets[i]} up to {@code offsets[i + 1]}. Columns may come in
   * any order, and those that repeat add up.
   *
   * @param values integers or floats of 32 or 64 bits
   */
  public SparseMatrix(
      DeviceStream stream, long width, Items<?> offsets, Items<?> columns, Items<T> values) {
    this(
        values.type,
        (call, out) ->
            Api.upsweep_matrix_create(
                call.handle(stream),
                Call.size("the width", width),
                call.input(offsets),
                call.input(columns),
                call.input(values),
                out));
  }

  private SparseMatrix(Type<T> type, Call.Query create) {
    super(new Handle(create, Api::upsweep_matrix_destroy));
    this.type = type;
  }

  /**
   * Copies a matrix whose entry {@code i} lies at {@code rows[i]} and {@code columns[i]}, and
   * waits. The entries may come in any order, and those at one place add up.
   */
  public static <T> SparseMatrix<T> fromCoordinates(
      DeviceStream stream,
      long height,
      long width,
      Items<?> rows,
      Items<?> columns,
      Items<T> values) {
    return new SparseMatrix<>(
        values.type,
        (call, out) ->
            Api.upsweep_matrix_from_coordinates(
                call.handle(stream),
                Call.size("the height", height),
                Call.size("the width", width),
                call.input(rows),
                call.input(columns),
                call.input(values),
                out));
  }

  /**
   * Makes the transpose, and waits. It takes new values in the same order as this one. On a GPU it
   * needs NVRTC.
   */
  public SparseMatrix<T> transposed(DeviceStream stream) {
    return new SparseMatrix<>(
        type,
        (call, out) -> Api.upsweep_matrix_transpose(call.handle(stream), call.handle(this), out));
  }

  /**
   * Replaces the entries' values, which come in the order that the matrix was given them. No other
   * thread may be in a call with the matrix. If it has an empty row, a GPU needs NVRTC.
   */
  public void setValues(DeviceStream stream, Items<T> values) {
    Call.run(
        call ->
            Api.upsweep_matrix_set_values(
                call.handle(stream), call.handle(this), call.input(values)));
  }

  /** {@code y = A x}. */
  public void multiply(DeviceStream stream, Items<T> x, Items<T> y) {
    Call.run(
        call ->
            Api.upsweep_matrix_multiply(
                call.handle(stream), 0, call.handle(this), call.input(x), 0, call.output(y)));
  }

  /**
   * {@code y = alpha A x + beta y}. If {@code beta} is zero, what {@code y} held does not count.
   */
  public void multiply(DeviceStream stream, T alpha, Items<T> x, T beta, Items<T> y) {
    Call.run(
        call ->
            Api.upsweep_matrix_multiply(
                call.handle(stream),
                call.item(type, alpha),
                call.handle(this),
                call.input(x),
                call.item(type, beta),
                call.output(y)));
  }
}
