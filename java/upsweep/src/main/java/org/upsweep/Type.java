package org.upsweep;

import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The type of {@link Items}. {@code T} holds one of them in Java, so an unsigned type shares it
 * with the signed one, bit for bit.
 */
public final class Type<T> {
  private enum Kind {
    INTEGER,
    FLOAT,
    RECORD
  }

  public static final Type<Byte> I8 = new Type<>("I8", 1, 1, Kind.INTEGER);
  public static final Type<Byte> U8 = new Type<>("U8", 2, 1, Kind.INTEGER);
  public static final Type<Short> I16 = new Type<>("I16", 3, 2, Kind.INTEGER);
  public static final Type<Short> U16 = new Type<>("U16", 4, 2, Kind.INTEGER);
  public static final Type<Integer> I32 = new Type<>("I32", 5, 4, Kind.INTEGER);
  public static final Type<Integer> U32 = new Type<>("U32", 6, 4, Kind.INTEGER);
  public static final Type<Long> I64 = new Type<>("I64", 7, 8, Kind.INTEGER);
  public static final Type<Long> U64 = new Type<>("U64", 8, 8, Kind.INTEGER);

  /** IEEE half precision, which Java sees as its bits. */
  public static final Type<Short> F16 = new Type<>("F16", 9, 2, Kind.INTEGER);

  /** bfloat16, which Java sees as its bits. */
  public static final Type<Short> BF16 = new Type<>("BF16", 10, 2, Kind.INTEGER);

  public static final Type<Float> F32 = new Type<>("F32", 11, 4, Kind.FLOAT);
  public static final Type<Double> F64 = new Type<>("F64", 12, 8, Kind.FLOAT);

  /** That of a comparison in an {@link Expr}. No array has it. */
  static final Type<Boolean> BOOL = new Type<>("BOOL", 13, 1, Kind.RECORD);

  final int code;
  private final String name;
  private final int size;
  private final Kind kind;

  private Type(String name, int code, int size, Kind kind) {
    this.name = name;
    this.code = code;
    this.size = size;
    this.kind = kind;
  }

  /**
   * Records of 1 to 128 bytes. Sorts and splits move values of up to 16, and a {@link Custom}
   * operator combines those of 1, 2, 4, 8, 12, 16, 24 or 32.
   */
  public static Type<byte[]> bytes(int size) {
    if (size < 1 || size > 128) {
      throw new IllegalArgumentException("a record has 1 to 128 bytes, not " + size);
    }
    return new Type<>("bytes(" + size + ")", 0x100 + size, size, Kind.RECORD);
  }

  /** An item's bytes. */
  public int size() {
    return size;
  }

  long bytesOf(long length) {
    if (Call.size("a length", length) > Long.MAX_VALUE / size) {
      throw new IllegalArgumentException(length + " items of " + name + " fit no memory");
    }
    return length * size;
  }

  /** Whether the order of an item's bytes matters. */
  boolean hasByteOrder() {
    return size > 1 && kind != Kind.RECORD;
  }

  T read(long address) {
    return decode(new Pointer(address).getByteArray(0, size));
  }

  @SuppressWarnings("unchecked") // Each constant's T is the class that is made here.
  T decode(byte[] bytes) {
    ByteBuffer item = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    Object value =
        switch (kind) {
          case RECORD -> bytes;
          case FLOAT -> size == 4 ? (Object) item.getFloat() : (Object) item.getDouble();
          case INTEGER ->
              switch (size) {
                case 1 -> item.get();
                case 2 -> item.getShort();
                case 4 -> item.getInt();
                default -> item.getLong();
              };
        };
    return (T) value;
  }

  void write(long address, Object value) {
    new Pointer(address).write(0, encode(value), 0, size);
  }

  /** Takes any number that the type holds, so that {@code 0} serves for all of them. */
  byte[] encode(Object value) {
    ByteBuffer item = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    if (kind == Kind.RECORD && value instanceof byte[] bytes && bytes.length == size) {
      return bytes;
    } else if (kind == Kind.FLOAT && value instanceof Number number) {
      return (size == 4 ? item.putFloat(number.floatValue()) : item.putDouble(number.doubleValue()))
          .array();
    } else if (kind == Kind.INTEGER && value instanceof Number number && holds(number)) {
      return switch (size) {
        case 1 -> item.put(number.byteValue()).array();
        case 2 -> item.putShort(number.shortValue()).array();
        case 4 -> item.putInt(number.intValue()).array();
        default -> item.putLong(number.longValue()).array();
      };
    }
    Object shown = value instanceof byte[] bytes ? "byte[" + bytes.length + "]" : value;
    throw new IllegalArgumentException(shown + " is not an item of type " + name);
  }

  private boolean holds(Number number) {
    Type<?> given = of(number);
    if (given.kind != Kind.INTEGER) {
      return false;
    }
    if (given.size <= size) {
      return true;
    }
    long values = 1L << 8 * size;
    long least = equals(U8) || equals(U16) || equals(U32) ? 0 : -values / 2;
    return least <= number.longValue() && number.longValue() < least + values;
  }

  /** The type of a boxed primitive. */
  static Type<?> of(Number number) {
    if (number instanceof Byte) {
      return I8;
    } else if (number instanceof Short) {
      return I16;
    } else if (number instanceof Integer) {
      return I32;
    } else if (number instanceof Long) {
      return I64;
    } else if (number instanceof Float) {
      return F32;
    } else if (number instanceof Double) {
      return F64;
    }
    throw new IllegalArgumentException(number + " is not a boxed primitive");
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Type<?> type && type.code == code;
  }

  @Override
  public int hashCode() {
    return code;
  }

  @Override
  public String toString() {
    return name;
  }
}
