// Suffix arrays, transforms and compression.
#include "harness.h"

static void transforms(void) {
    const upsweep_array *text = TEXT("banana"), *suffixes = ZEROS(U32, 6);
    const upsweep_array *transformed = ZEROS(U8, 6), *back = ZEROS(U8, 6);
    size_t index;
    OK(upsweep_suffix_array(stream, text, suffixes));
    HOLDS(suffixes, uint32_t, 5, 3, 1, 0, 4, 2);
    for (upsweep_bwt_order order = UPSWEEP_SUFFIXES; order <= UPSWEEP_ROTATIONS; order++) {
        OK(upsweep_bwt(stream, text, transformed, order, &index));
        CHECK(index == 3 && !memcmp(fetch(transformed), "nnbaaa", 6));
        OK(upsweep_inverse_bwt(stream, transformed, index, back, order));
        CHECK(!memcmp(fetch(back), "banana", 6));
    }
    OK(upsweep_move_to_front(stream, U8(1, 1, 0, 2, 2, 1), transformed));
    HOLDS(transformed, uint8_t, 1, 0, 1, 2, 0, 2);
    OK(upsweep_inverse_move_to_front(stream, transformed, back));
    HOLDS(back, uint8_t, 1, 1, 0, 2, 2, 1);
}

static upsweep_array words_of(const upsweep_buffer* words) {
    size_t bytes;
    OK(upsweep_buffer_bytes(words, &bytes));
    return upsweep_buffer_array(words, UPSWEEP_U32, 0, bytes / 4);
}

static void compression_round_trips(void) {
    static uint8_t text[9000];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = "to be or not "[i % 13];
    upsweep_compressed compressed;
    upsweep_buffer *offsets, *words;
    OK(upsweep_compress(stream, array(UPSWEEP_U8, sizeof text, text), &compressed, &offsets,
                        &words));
    const upsweep_array offset_array = words_of(offsets), word_array = words_of(words);
    CHECK(offset_array.len == 3 && word_array.len < sizeof text / 16);

    const upsweep_array* back = ZEROS(U8, sizeof text);
    const upsweep_array* stored = array(UPSWEEP_U32, word_array.len, fetch(&word_array));
    OK(upsweep_decompress(stream, &compressed, &offset_array, stored, back));
    CHECK(!memcmp(fetch(back), text, sizeof text));
    OK(upsweep_buffer_destroy(offsets));
    OK(upsweep_buffer_destroy(words));
}

static void damage_is_caught_by_the_checksum(void) {
    upsweep_compressed compressed;
    upsweep_buffer *offsets, *words;
    OK(upsweep_compress(stream, TEXT("banana"), &compressed, &offsets, &words));
    const upsweep_array offset_array = words_of(offsets), word_array = words_of(words);
    compressed.index ^= 1;
    FAILS(upsweep_decompress(stream, &compressed, &offset_array, &word_array, ZEROS(U8, 6)),
          UPSWEEP_ERROR_INVALID_DATA, "checksum");
    OK(upsweep_buffer_destroy(offsets));
    OK(upsweep_buffer_destroy(words));
}

// Release 0.1.0 wrote these fields.
static void version_1_still_opens(void) {
    const upsweep_compressed compressed = {.index = 3, .histogram = {[0] = 3, [99] = 2, [110] = 1}};
    const upsweep_array* back = ZEROS(U8, 6);
    OK(upsweep_decompress(stream, &compressed, U32(0), U32(1, 0xca000000), back));
    CHECK(!memcmp(fetch(back), "banana", 6));
}

static void bzip2(void) {
    upsweep_bzip2* encoder;
    upsweep_bytes first, rest;
    OK(upsweep_bzip2_create(device, 9, &encoder));
    OK(upsweep_bzip2_write(encoder, "123456789", 9, &first));
    OK(upsweep_bzip2_finish(encoder, &rest));
    char whole[256] = {0};
    CHECK(first.len + rest.len <= sizeof whole);
    memcpy(whole, first.data, first.len);
    memcpy(whole + first.len, rest.data, rest.len);
    // The stream's header, the block's, and the well-known checksum of these nine bytes.
    CHECK(!memcmp(whole, "BZh91AY&SY\xfc\x89\x19\x18", 14));
    upsweep_bytes_free(&first);
    upsweep_bytes_free(&rest);
    FAILS(upsweep_bzip2_write(encoder, "", 0, &first), UPSWEEP_ERROR_INVALID_ARGUMENT, "finished");
    upsweep_bytes_free(&first);
    OK(upsweep_bzip2_destroy(encoder));
}

// Gives the bytes that `context` points to, one at a time, and fails if there is no context.
static void give_a_byte(void* context, void* buffer, size_t capacity, size_t* len) {
    upsweep_bytes* rest = context;
    if (!rest) return;
    *len = rest->len && capacity;
    memcpy(buffer, rest->data, *len);
    rest->data += *len;
    rest->len -= *len;
}

static void bzip2_reader(void) {
    // What bzip2 makes of "hi", and one more byte.
    char packed[] = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x9a\x89\xb4\x22\x00\x00\x00\x01\x00"
                    "\x00\x60\x20\x00\x21\x00\x82\xb1\x77\x24\x53\x85\x09\x09\xa8\x9b\x42\x20!";
    upsweep_bytes rest = {packed, sizeof packed - 1};
    upsweep_bzip2_reader* reader;
    char text[2];
    size_t len;
    uint64_t ignored;
    OK(upsweep_bzip2_reader_create(device, &reader));
    FAILS(upsweep_bzip2_reader_read(reader, NULL, &rest, text, 1, &len),
          UPSWEEP_ERROR_INVALID_ARGUMENT, "source is null");
    for (size_t i = 0; i < 3; i++) {
        OK(upsweep_bzip2_reader_read(reader, give_a_byte, &rest, text + i % 2, 1, &len));
        CHECK(len == (i < 2));
    }
    OK(upsweep_bzip2_reader_ignored_bytes(reader, &ignored));
    CHECK(!memcmp(text, "hi", 2) && ignored == 1);
    OK(upsweep_bzip2_reader_destroy(reader));

    rest = (upsweep_bytes){packed, 20};
    OK(upsweep_bzip2_reader_create(device, &reader));
    FAILS(upsweep_bzip2_reader_read(reader, give_a_byte, &rest, text, 2, &len),
          UPSWEEP_ERROR_INVALID_DATA, ".bz2 data");
    OK(upsweep_bzip2_reader_destroy(reader));

    OK(upsweep_bzip2_reader_create(device, &reader));
    FAILS(upsweep_bzip2_reader_read(reader, give_a_byte, NULL, text, 2, &len),
          UPSWEEP_ERROR_INVALID_ARGUMENT, "the source failed");
    OK(upsweep_bzip2_reader_destroy(reader));
}

const Test text_tests[] = {TEST(transforms),
                           TEST(compression_round_trips),
                           TEST(damage_is_caught_by_the_checksum),
                           TEST(version_1_still_opens),
                           TEST(bzip2),
                           TEST(bzip2_reader),
                           {0}};
