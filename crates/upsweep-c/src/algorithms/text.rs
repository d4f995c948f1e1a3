//! Suffix arrays, the BWT, move-to-front and compression.

use upsweep::text::{self, BwtOrder, Compressed};

use crate::array::upsweep_array;
use crate::call::{on_stream, with_stream};
use crate::handle;
use crate::memory::{answer, choice, required};
use crate::objects::upsweep_buffer;
use crate::objects::upsweep_stream;
use crate::status::*;

/// What a Burrows-Wheeler transform sorts.
pub type upsweep_bwt_order = u32;
/// The suffixes.
pub const UPSWEEP_SUFFIXES: upsweep_bwt_order = 0;
/// The rotations, as in bzip2.
pub const UPSWEEP_ROTATIONS: upsweep_bwt_order = 1;

fn bwt_order(order: upsweep_bwt_order) -> Result<BwtOrder> {
    choice(
        "order",
        order,
        &[(UPSWEEP_SUFFIXES, BwtOrder::Suffixes), (UPSWEEP_ROTATIONS, BwtOrder::Rotations)],
    )
}

/// Writes to the indices `suffixes` where each suffix of `text` starts, in their ascending order, and
/// waits. A text is fewer than 2^31 bytes.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_suffix_array(
    stream: *const upsweep_stream,
    text: Option<&upsweep_array>,
    suffixes: Option<&upsweep_array>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (text, mut suffixes) =
            (call.input("text", text)?.of_size(1)?, call.output("suffixes", suffixes)?);
        Ok(upsweep::dynamic::suffix_array(stream, text.bytes(), suffixes.view_mut())?)
    })
}

/// Writes the byte before each suffix or rotation, in their ascending order, and waits. `index` gets
/// the whole text's place in that order. There is no end marker.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_bwt(
    stream: *const upsweep_stream,
    text: Option<&upsweep_array>,
    transformed: Option<&upsweep_array>,
    order: upsweep_bwt_order,
    index: Option<&mut usize>,
) -> upsweep_status {
    answer(index, || {
        with_stream(stream, |stream, call| {
            let text = call.input("text", text)?.of_size(1)?;
            let mut transformed = call.output("transformed", transformed)?.of_size(1)?;
            Ok(text::bwt(stream, text.bytes(), transformed.bytes_mut(), bwt_order(order)?)?)
        })
    })
}

/// Undoes `upsweep_bwt`, and waits.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_inverse_bwt(
    stream: *const upsweep_stream,
    transformed: Option<&upsweep_array>,
    index: usize,
    text: Option<&upsweep_array>,
    order: upsweep_bwt_order,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let transformed = call.input("transformed", transformed)?.of_size(1)?;
        let mut text = call.output("text", text)?.of_size(1)?;
        Ok(text::inverse_bwt(
            stream,
            transformed.bytes(),
            index,
            text.bytes_mut(),
            bwt_order(order)?,
        )?)
    })
}

/// Replaces each byte by its place in a list that starts as 0 to 255, and moves it to the front.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_move_to_front(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (input, mut output) =
            (call.input("input", input)?.of_size(1)?, call.output("output", output)?.of_size(1)?);
        Ok(text::move_to_front(stream, input.bytes(), output.bytes_mut())?)
    })
}

/// Undoes `upsweep_move_to_front`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_inverse_move_to_front(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (input, mut output) =
            (call.input("input", input)?.of_size(1)?, call.output("output", output)?.of_size(1)?);
        Ok(text::inverse_move_to_front(stream, input.bytes(), output.bytes_mut())?)
    })
}

/// The small part of a compressed text, which is in CUDPP's layout. Every later release reads it.
#[repr(C)]
pub struct upsweep_compressed {
    /// The BWT's index.
    index: u32,
    /// How often each value comes out of move-to-front. The sum is the text's length.
    histogram: [u32; 256],
}

/// Compresses `text` by a BWT, move-to-front and a Huffman code, and waits. `words` gets a new buffer
/// of 32-bit words, which hold the text's checksum too, and `offsets` one of where each block of 4096
/// bytes starts among them.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_compress(
    stream: *const upsweep_stream,
    text: Option<&upsweep_array>,
    compressed: Option<&mut upsweep_compressed>,
    offsets: Option<&mut *mut upsweep_buffer>,
    words: Option<&mut *mut upsweep_buffer>,
) -> upsweep_status {
    answer(compressed, || {
        let places = [required("offsets", offsets)?, required("words", words)?];
        let Compressed { index, histogram, offsets, words } =
            with_stream(stream, |stream, call| {
                Ok(text::compress(stream, call.input("text", text)?.of_size(1)?.bytes())?)
            })?;
        for (place, buffer) in places.into_iter().zip([offsets.cast()?, words.cast()?]) {
            *place = handle::register(upsweep_buffer(buffer));
        }
        Ok(upsweep_compressed { index, histogram })
    })
}

/// Undoes `upsweep_compress` into a `text` of the right length, and waits. Damage is invalid data.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_decompress(
    stream: *const upsweep_stream,
    compressed: Option<&upsweep_compressed>,
    offsets: Option<&upsweep_array>,
    words: Option<&upsweep_array>,
    text: Option<&upsweep_array>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let &upsweep_compressed { index, histogram } = required("compressed", compressed)?;
        let offsets = call.input("offsets", offsets)?.of_size(4)?.into_buffer(stream)?;
        let words = call.input("words", words)?.of_size(4)?.into_buffer(stream)?;
        let compressed = Compressed { index, histogram, offsets, words };
        Ok(text::decompress(
            stream,
            &compressed,
            call.output("text", text)?.of_size(1)?.bytes_mut(),
        )?)
    })
}
