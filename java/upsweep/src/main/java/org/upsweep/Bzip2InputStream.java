package org.upsweep;

import com.sun.jna.Pointer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Reads what {@code .bz2} streams hold, decoding their blocks side by side on the CPU. Data that is
 * damaged or cut short gives an {@link IOException}, and so does every read after one.
 */
public final class Bzip2InputStream extends InputStream {
  private static final int DECODED_BYTES = 1 << 20;
  private static final int FETCHED_BYTES = 1 << 16;

  private final InputStream source;
  private final Handle reader;
  private final byte[] fetched = new byte[FETCHED_BYTES];
  private final ByteBuffer decoded = ByteBuffer.allocateDirect(DECODED_BYTES).limit(0);

  /** A CPU device gives the threads. The source is read ahead, and to its end. */
  public Bzip2InputStream(InputStream source, Device device) {
    this.source = Objects.requireNonNull(source);
    reader =
        new Handle(
            (call, out) -> Api.upsweep_bzip2_reader_create(call.handle(device), out),
            Api::upsweep_bzip2_reader_destroy);
  }

  @Override
  public synchronized int read() throws IOException {
    return refill() ? Byte.toUnsignedInt(decoded.get()) : -1;
  }

  @Override
  public synchronized int read(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (length > 0 && !refill()) {
      return -1;
    }
    int part = Math.min(length, decoded.remaining());
    decoded.get(bytes, offset, part);
    return part;
  }

  /** At the end: how many bytes followed the last stream, or 0 if all were zeros. */
  public synchronized long ignoredBytes() {
    return Call.getLong(
        (call, out) -> Api.upsweep_bzip2_reader_ignored_bytes(call.handle(reader), out));
  }

  /** Says whether there is a byte to read. */
  private boolean refill() throws IOException {
    if (reader.isClosed()) {
      throw new IOException("the .bz2 stream is closed");
    }
    if (!decoded.hasRemaining()) {
      decoded.limit(decode()).rewind();
    }
    return decoded.hasRemaining();
  }

  private int decode() throws IOException {
    Failure failure = new Failure();
    long context =
        Callbacks.register(
            (buffer, capacity, length) -> failure.attempt(() -> fetch(buffer, capacity, length)));
    long output = Call.address(decoded);
    try {
      return Call.readOnce(
          Long.BYTES,
          (call, out) ->
              Api.upsweep_bzip2_reader_read(
                  call.handle(reader), Callbacks.ITEM, context, output, DECODED_BYTES, out),
          out -> (int) out.getLong());
    } catch (UpsweepException | IllegalArgumentException error) {
      try {
        failure.rethrow();
      } catch (UncheckedIOException ofSource) {
        throw ofSource.getCause();
      }
      throw new IOException(error.getMessage(), error);
    } finally {
      Callbacks.release(context);
    }
  }

  private void fetch(long buffer, long capacity, long length) {
    try {
      int count = source.readNBytes(fetched, 0, (int) Math.min(capacity, FETCHED_BYTES));
      new Pointer(buffer).write(0, fetched, 0, count);
      new Pointer(length).setLong(0, count);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  @Override
  public void close() throws IOException {
    try (source) {
      reader.close();
    }
  }
}
