package org.upsweep;

/** The items of an {@link Expr}, which the call that reads them computes. */
final class ComputedItems<T> extends Items<T> {
  private final Expr<T> value;

  private ComputedItems(Expr<T> value, long length) {
    super(value.type, length);
    this.value = value;
  }

  static <T> Items<T> of(Expr<T> value) {
    long length =
        Call.getLong(
            (call, out) -> {
              Call.memory(out, Long.BYTES).putLong(new ExprBuilder(call).output(value).length());
              return 0;
            });
    return new ComputedItems<>(value, length);
  }

  @Override
  public Items<T> slice(long from, long to) {
    throw new UnsupportedOperationException("an expression cannot be sliced; slice its columns");
  }

  @Override
  public <U> Items<U> as(Type<U> other) {
    throw new UnsupportedOperationException("an expression has no bytes; use Expr.bitCast");
  }

  @Override
  long pass(Call call, Access access) {
    return new ExprBuilder(call).output(value).array(call::input);
  }
}
