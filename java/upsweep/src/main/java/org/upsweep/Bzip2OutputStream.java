package org.upsweep;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Compresses to one {@code .bz2} stream, whose bytes depend on the input and the level alone. The
 * format has no flush, so the stream is whole only after {@link #finish} or {@link #close}.
 */
public final class Bzip2OutputStream extends OutputStream {
  private static final int GATHERED_BYTES = 1 << 20;

  private final OutputStream target;
  private final Handle encoder;
  private final ByteBuffer gathered = ByteBuffer.allocateDirect(GATHERED_BYTES);

  /** Blocks have {@code level} times 100,000 bytes, for a level from 1 to 9. */
  public Bzip2OutputStream(OutputStream target, Device device, int level) {
    if (level < 1 || level > 9) {
      throw new IllegalArgumentException("the level is 1 to 9, not " + level);
    }
    this.target = Objects.requireNonNull(target);
    encoder =
        new Handle(
            (call, out) -> Api.upsweep_bzip2_create(call.handle(device), level, out),
            Api::upsweep_bzip2_destroy);
  }

  @Override
  public synchronized void write(int value) throws IOException {
    makeRoom();
    gathered.put((byte) value);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    int done = 0;
    while (done < length) {
      int part = Math.min(length - done, makeRoom());
      gathered.put(bytes, offset + done, part);
      done += part;
    }
  }

  private int makeRoom() throws IOException {
    if (encoder.isClosed()) {
      throw new IOException("the .bz2 stream has ended");
    }
    if (!gathered.hasRemaining()) {
      encodeGathered();
    }
    return gathered.remaining();
  }

  private void encodeGathered() throws IOException {
    emit(
        (call, out) ->
            Api.upsweep_bzip2_write(
                call.handle(encoder), Call.address(gathered), gathered.position(), out));
    gathered.clear();
  }

  /** A failure loses bytes, so it ends the stream, and the call is not tried again. */
  private void emit(Call.Query encode) throws IOException {
    try {
      target.write(Call.readOnce(2 * Long.BYTES, encode, Call::takeBytes));
    } catch (IOException | RuntimeException error) {
      encoder.close();
      throw error;
    }
  }

  /** Passes on what is already compressed. */
  @Override
  public void flush() throws IOException {
    target.flush();
  }

  /** Ends the stream, and leaves the target open. */
  public synchronized void finish() throws IOException {
    if (!encoder.isClosed()) {
      encodeGathered();
      emit((call, out) -> Api.upsweep_bzip2_finish(call.handle(encoder), out));
      encoder.close();
    }
  }

  @Override
  public void close() throws IOException {
    try (target) {
      finish();
    }
  }
}
