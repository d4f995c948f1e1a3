package org.upsweep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Suffix arrays and compression. */
class TextTest extends OnEveryDevice {
  @Test
  void transformsAndTheirInverses() {
    DeviceBuffer<Byte> text = text("banana");
    DeviceBuffer<Integer> suffixes = zeros(6);
    Text.suffixArray(stream, text, suffixes);
    assertHolds(suffixes, 5, 3, 1, 0, 4, 2);

    DeviceBuffer<Byte> transformed = stream.zeros(Type.I8, 6);
    byte[] output = new byte[6];
    assertEquals(3, Text.bwt(stream, text, transformed, Text.BwtOrder.ROTATIONS));
    assertEquals("nnbaaa", new String(transformed.toBytes(stream), UTF_8));
    Text.moveToFront(stream, transformed, Items.of(output));
    assertArrayEquals(new byte[] {110, 0, 99, 99, 0, 0}, output);
    Text.inverseMoveToFront(stream, Items.of(output), text);
    Text.inverseBwt(stream, text, 3, Items.of(output), Text.BwtOrder.ROTATIONS);
    assertEquals("banana", new String(output, UTF_8));
  }

  private static byte[] sample(int words) {
    return new Random(5)
        .ints(words, 0, 500)
        .mapToObj(word -> "w" + word)
        .collect(Collectors.joining(" "))
        .getBytes(UTF_8);
  }

  @Test
  void compressedTextComesBackAndDamageIsRefused() {
    byte[] text = sample(3000);
    Text.Compressed compressed = Text.compress(stream, Items.of(text));
    byte[] back = new byte[(int) compressed.length()];
    Text.decompress(stream, compressed, Items.of(back));
    assertArrayEquals(text, back);
    compressed.offsets()[1] = -1;
    assertFails(
        UpsweepException.Status.INVALID_DATA,
        () -> Text.decompress(stream, compressed, Items.of(back)));
  }

  @Test
  void theChecksumCatchesAnotherText() {
    Text.Compressed sound = Text.compress(stream, text("banana"));
    Text.Compressed rotated =
        new Text.Compressed(sound.index() ^ 1, sound.histogram(), sound.offsets(), sound.words());
    assertFails(
        UpsweepException.Status.INVALID_DATA,
        () -> Text.decompress(stream, rotated, Items.of(new byte[6])));
  }

  /** Release 0.1.0 wrote these fields. */
  @Test
  void version1StillOpens() {
    int[] histogram = new int[256];
    histogram[0] = 3;
    histogram[99] = 2;
    histogram[110] = 1;
    byte[] back = new byte[6];
    Text.decompress(
        stream,
        new Text.Compressed(3, histogram, new int[] {0}, new int[] {1, 0xca000000}),
        Items.of(back));
    assertEquals("banana", new String(back, UTF_8));
  }

  @Test
  void bz2ReadsWhatWasWrittenInPieces(@TempDir Path folder)
      throws IOException, InterruptedException {
    byte[] text = sample(250_000);
    Path file = folder.resolve("text.bz2");
    Bzip2OutputStream output = new Bzip2OutputStream(Files.newOutputStream(file), device, 1);
    try (output) {
      output.write(text[0]);
      output.write(text, 1, text.length - 1);
    }
    output.close();
    assertThrows(IOException.class, () -> output.write(0));

    String decompress = "import bz2, sys; sys.stdout.buffer.write(bz2.open(sys.argv[1]).read())";
    Process python = new ProcessBuilder("python3", "-c", decompress, file.toString()).start();
    assertArrayEquals(text, python.getInputStream().readAllBytes());
    assertEquals(0, python.waitFor());
  }

  @Test
  void bz2ComesBackOrFailsWithItsCause() throws IOException {
    byte[] text = sample(250_000);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (Bzip2OutputStream output = new Bzip2OutputStream(file, device, 1)) {
      output.write(text);
    }
    file.write('!');
    byte[] packed = file.toByteArray();
    Bzip2InputStream input = new Bzip2InputStream(new ByteArrayInputStream(packed), device);
    try (input) {
      assertArrayEquals(text, input.readAllBytes());
      assertEquals(-1, input.read());
      assertEquals(1, input.ignoredBytes());
    }
    assertThrows(IOException.class, input::read);

    try (InputStream cut = new Bzip2InputStream(new ByteArrayInputStream(packed, 0, 99), device)) {
      assertThrows(IOException.class, cut::readAllBytes);
    }
    InputStream closed = InputStream.nullInputStream();
    closed.close();
    try (InputStream failing = new Bzip2InputStream(closed, device)) {
      assertEquals("Stream closed", assertThrows(IOException.class, failing::read).getMessage());
    }
  }
}
