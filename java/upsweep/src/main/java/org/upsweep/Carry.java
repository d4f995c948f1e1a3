package org.upsweep;

/**
 * A scan or a reduction that is fed piece by piece, and gives the bits of one call on the whole
 * array, however that is cut. It lies on the host, so each piece may go to another device. Calls
 * wait, and one at a time may use it. One that fails leaves it as it was.
 */
public final class Carry<T> extends Resource {
  private final Type<T> type;

  private Carry(Type<T> type, Call.Query create) {
    super(new Handle(create, Api::upsweep_carry_destroy));
    this.type = type;
  }

  /** One of no items yet, for results of this type and a built-in operator. */
  public static <T> Carry<T> of(Type<T> type, Operator<T> operator) {
    return of(type, operator, 0, null, false);
  }

  /**
   * Likewise, with every choice.
   *
   * @param first the index, in the whole array, at which the first piece starts. Until the carry is
   *     joined to an earlier one, its results leave out the items before.
   * @param initial what comes before the array's first item, or null
   * @param backward whether the last piece comes first, and indices count from the last item
   */
  public static <T> Carry<T> of(
      Type<T> type, Operator<T> operator, long first, T initial, boolean backward) {
    return new Carry<>(
        type,
        (call, out) ->
            Api.upsweep_carry_create(
                operator.code,
                type.code,
                initial == null ? 0 : call.item(type, initial),
                backward ? 1 : 0,
                Call.size("first", first),
                out));
  }

  /** A carry that goes on from where {@link #save} was called, if it has this type. */
  public static <T> Carry<T> restore(Type<T> type, byte[] saved) {
    Carry<T> carry =
        new Carry<>(
            type, (call, out) -> Api.upsweep_carry_restore(call.bytes(saved), saved.length, out));
    // That refuses another type.
    carry.total();
    return carry;
  }

  /** Takes the next items, of a type that widens to the results'. */
  public void reduce(DeviceStream stream, Items<?> piece) {
    Call.run(
        call ->
            Api.upsweep_carry_reduce(call.handle(stream), call.handle(this), call.input(piece)));
  }

  /**
   * Takes the next items, and writes their part of the whole array's {@linkplain Scan#inclusive
   * inclusive scan}. The two may be the very same.
   */
  public void inclusive(DeviceStream stream, Items<?> piece, Items<T> output) {
    scan(Api::upsweep_carry_inclusive, stream, piece, output);
  }

  /** Likewise, for the {@linkplain Scan#exclusive exclusive scan}. */
  public void exclusive(DeviceStream stream, Items<?> piece, Items<T> output) {
    scan(Api::upsweep_carry_exclusive, stream, piece, output);
  }

  /** Takes the items of a carry that starts where this one ends. */
  public void join(Carry<T> later) {
    Call.run(call -> Api.upsweep_carry_join(call.handle(this), call.handle(later)));
  }

  /** The index after the last item so far. */
  public long end() {
    return Call.getLong(
        (call, out) -> Api.upsweep_carry_items(call.handle(this), call.longs(0), out));
  }

  /** The reduction of the items so far. */
  public T total() {
    return Call.read(
        Long.BYTES,
        (call, out) -> Api.upsweep_carry_total(call.handle(this), type.code, out),
        out -> type.read(Call.address(out)));
  }

  /** At most 1 KiB that every machine and every later release can restore. */
  public byte[] save() {
    return Call.getBytes((call, out) -> Api.upsweep_carry_save(call.handle(this), out));
  }

  private interface Native {
    int scan(long stream, long carry, long piece, long output);
  }

  private void scan(Native function, DeviceStream stream, Items<?> piece, Items<T> output) {
    Call.run(
        call -> {
          long to = output.pass(call, piece == output ? Access.UPDATE : Access.RECEIVE);
          long from = piece == output ? to : call.input(piece);
          return function.scan(call.handle(stream), call.handle(this), from, to);
        });
  }
}
