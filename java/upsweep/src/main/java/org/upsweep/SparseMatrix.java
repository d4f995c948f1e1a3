package org.upsweep;

/** A sparse matrix on a device. It never changes, so any number of streams may use it at once. */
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
    super(
        new Handle(
            (call, out) ->
                Api.upsweep_matrix_create(
                    call.handle(stream),
                    Call.size("the width", width),
                    call.input(offsets),
                    call.input(columns),
                    call.input(values),
                    out),
            Api::upsweep_matrix_destroy));
    type = values.type;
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
