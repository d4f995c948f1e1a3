//! The string sorts.
//!
//! CUDPP compares a terminator as any other character, where Upsweep's is less than all. So, unless
//! it is a zero byte, each string is taken to reach the start of the next one in memory. That takes
//! in its terminator, and what follows can only break a tie.

use upsweep::dynamic::AnyView;
use upsweep::sort::{self, Order};
use upsweep::{Buffer, Op, Stream, View, permute, scan};
use upsweep_compat::{Arrays, Result};

use crate::compact::reversed;
use crate::plan::{Settings, run};
use crate::status::Status;
use crate::types::{Handle, In, Out, algorithm};

/// `starts` in ascending order, and then `end`.
fn boundaries(stream: &Stream, starts: View<u32>, end: usize) -> Result<Buffer<u64>> {
    let mut boundaries = stream.zeros(starts.len() + 1)?;
    let (mut front, last) = boundaries.slice_mut(..)?.split_at(starts.len())?;
    upsweep::map::cast(stream, starts, &mut front, Default::default())?;
    sort::keys(stream, front, Order::Ascending)?;
    stream.fill(last, end as u64)?;
    Ok(boundaries)
}

/// Sorts the strings between `offsets` of `bytes`, and gives their `starts` in that order.
fn sorted_starts(
    stream: &Stream,
    bytes: View<u8>,
    offsets: &Buffer<u64>,
    starts: &Buffer<u64>,
) -> Result<Buffer<u32>> {
    let mut order = stream.zeros::<u32>(offsets.len() - 1)?;
    sort::strings(stream, bytes, offsets, &mut order, Order::Ascending)?;
    let sorted = gathered(stream, starts.into(), &order)?;
    upsweep::map::cast(stream, &sorted, &mut order, Default::default())?;
    Ok(order)
}

fn gathered<T: upsweep::Element, I: upsweep::Index>(
    stream: &Stream,
    items: View<T>,
    indices: &Buffer<I>,
) -> Result<Buffer<T>> {
    let mut output = stream.zeros(indices.len())?;
    permute::gather(stream, items, indices, &mut output, Default::default())?;
    Ok(output)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppStringSort(
    plan: Handle,
    characters: In,
    addresses: Out,
    terminator: u8,
    len: usize,
    character_count: usize,
) -> Status {
    let body = |_: &Settings, arrays: &Arrays| {
        let stream = arrays.stream;
        let bytes = arrays.input::<u8>(characters, character_count)?;
        let mut starts = arrays.output::<u32>(addresses, len)?;
        let sorted = if terminator == 0 {
            let mut order = stream.zeros::<u32>(len)?;
            sort::terminated_strings(stream, &bytes, 0, &starts, &mut order, Order::Ascending)?;
            gathered(stream, View::from(&starts), &order)?
        } else {
            let offsets = boundaries(stream, View::from(&starts), character_count)?;
            sorted_starts(stream, View::from(&bytes), &offsets, &offsets)?
        };
        Ok(stream.copy(&sorted, &mut starts)?)
    };
    // SAFETY: `cudpp.h` asks for an address for each string, and the characters that it counts.
    unsafe { run(plan, algorithm::SORT_STRING, &[addresses, characters], &body) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppStringSortAligned(
    plan: Handle,
    keys: Out,
    addresses: Out,
    words: In,
    len: usize,
    word_count: usize,
) -> Status {
    let body = |_: &Settings, arrays: &Arrays| {
        let stream = arrays.stream;
        let mut keys = arrays.output::<u32>(keys, len)?;
        let mut starts = arrays.output::<u32>(addresses, len)?;
        let words = arrays.input::<u32>(words, word_count)?;

        // Reversing all bytes, and then the words, puts each word's high byte first.
        let backward = reversed(stream, AnyView::new(View::from(&words).cast::<u8>()?))?;
        let bytes = reversed(stream, AnyView::new(backward.view().bytes().cast::<u32>()?))?;
        let word_offsets = boundaries(stream, View::from(&starts), word_count)?;
        let mut bytes_before = stream.zeros::<u64>(word_count + 1)?;
        stream.fill(&mut bytes_before, 4)?;
        scan::exclusive_in_place(stream, &mut bytes_before, Op::Add)?;
        let offsets = gathered(stream, View::from(&bytes_before), &word_offsets)?;

        let sorted = sorted_starts(stream, bytes.view().bytes(), &offsets, &word_offsets)?;
        let first_words = gathered(stream, View::from(&words), &sorted)?;
        // An address at the very end has no first word, which a GPU reports only now.
        stream.synchronize()?;
        stream.copy(&first_words, &mut keys)?;
        Ok(stream.copy(&sorted, &mut starts)?)
    };
    // SAFETY: `cudpp.h` asks for a key and an address for each string, and the words that it counts.
    unsafe { run(plan, algorithm::SORT_STRING, &[keys, addresses, words], &body) }
}
