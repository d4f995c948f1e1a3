package org.upsweep;

/** A {@link Custom} or a lambda over {@link Expr}s, whose items' type only a call knows. */
interface NativeFunction<T> {
  /** Gives an {@code upsweep_function} that lasts until the call ends. */
  long pass(Call call, Type<T> type);
}
