package org.upsweep;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The operations that NIO's seven buffer classes all have, though {@link Buffer} lacks them. */
final class NioKind<B extends Buffer> {
  private static final List<NioKind<?>> ALL =
      List.of(
          new NioKind<>(
              Type.I32, IntBuffer.class, ByteBuffer::asIntBuffer, IntBuffer::put, IntBuffer::order),
          new NioKind<>(
              Type.I64,
              LongBuffer.class,
              ByteBuffer::asLongBuffer,
              LongBuffer::put,
              LongBuffer::order),
          new NioKind<>(
              Type.F32,
              FloatBuffer.class,
              ByteBuffer::asFloatBuffer,
              FloatBuffer::put,
              FloatBuffer::order),
          new NioKind<>(
              Type.F64,
              DoubleBuffer.class,
              ByteBuffer::asDoubleBuffer,
              DoubleBuffer::put,
              DoubleBuffer::order),
          new NioKind<>(
              Type.I8, ByteBuffer.class, bytes -> bytes, ByteBuffer::put, ByteBuffer::order),
          new NioKind<>(
              Type.I16,
              ShortBuffer.class,
              ByteBuffer::asShortBuffer,
              ShortBuffer::put,
              ShortBuffer::order),
          new NioKind<>(
              Type.U16,
              CharBuffer.class,
              ByteBuffer::asCharBuffer,
              CharBuffer::put,
              CharBuffer::order));

  final Type<?> type;
  private final Class<B> bufferClass;
  private final Function<ByteBuffer, B> view;
  private final BiConsumer<B, B> put;
  private final Function<B, ByteOrder> order;

  private NioKind(
      Type<?> type,
      Class<B> bufferClass,
      Function<ByteBuffer, B> view,
      BiConsumer<B, B> put,
      Function<B, ByteOrder> order) {
    this.type = type;
    this.bufferClass = bufferClass;
    this.view = view;
    this.put = put;
    this.order = order;
  }

  static NioKind<?> of(Buffer buffer) {
    Objects.requireNonNull(buffer);
    return ALL.stream().filter(kind -> kind.bufferClass.isInstance(buffer)).findAny().orElseThrow();
  }

  boolean hasNativeOrder(Buffer buffer) {
    return order.apply(bufferClass.cast(buffer)) == ByteOrder.nativeOrder();
  }

  void copyOut(Buffer from, ByteBuffer to) {
    put.accept(view.apply(to), bufferClass.cast(from));
  }

  void copyIn(ByteBuffer from, Buffer to) {
    put.accept(bufferClass.cast(to), view.apply(from));
  }
}
