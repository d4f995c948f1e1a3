//! Suffix arrays, the BWT, move-to-front and compression.

use upsweep::text::{self, BwtOrder};
use upsweep::{ElementType, View, ViewMut};
use upsweep_compat::{Arrays, Failure, Result};

use crate::plan::{Settings, run};
use crate::status::Status;
use crate::types::{Handle, In, Out, algorithm};

/// [`run`] for a plan whose datatype must be `CUDPP_UCHAR`. An empty text leaves nothing to do.
///
/// # Safety
/// As for [`Arrays::new`].
unsafe fn run_on_text(
    plan: Handle,
    algorithm: u32,
    pointers: &[In],
    len: usize,
    body: &dyn Fn(&Arrays) -> Result,
) -> Status {
    let checked = |plan: &Settings, arrays: &Arrays| match plan.config.element()? {
        ElementType::U8 if len == 0 => Ok(()),
        ElementType::U8 => body(arrays),
        _ => Err(Failure::Argument("the datatype must be CUDPP_UCHAR")),
    };
    // SAFETY: the check adds no array to those that `body` takes.
    unsafe { run(plan, algorithm, pointers, &checked) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppSuffixArray(plan: Handle, input: In, output: Out, len: usize) -> Status {
    let body = |arrays: &Arrays| {
        let mut words = arrays.output::<u32>(output, len.saturating_add(1))?;
        let (marker, suffixes) = ViewMut::from(&mut words).split_at(1)?;
        text::suffix_array(arrays.stream, &arrays.input(input, len)?, suffixes)?;
        // CUDPP sorts an end marker too, and leaves its position there, counted from 1.
        Ok(arrays.stream.fill(marker, (len + 1) as u32)?)
    };
    // SAFETY: `cudpp.h` asks for a text of `len` bytes, and the output that `body` takes for it.
    unsafe { run_on_text(plan, algorithm::SA, &[output, input], len, &body) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppMoveToFrontTransform(
    plan: Handle,
    input: In,
    output: Out,
    len: usize,
) -> Status {
    let body = |arrays: &Arrays| {
        let mut output = arrays.output(output, len)?;
        Ok(text::move_to_front(arrays.stream, &arrays.input(input, len)?, &mut output)?)
    };
    // SAFETY: `cudpp.h` asks for `len` bytes in both arrays.
    unsafe { run_on_text(plan, algorithm::MTF, &[output, input], len, &body) }
}

/// Defines the two functions that depend on what the BWT sorts.
macro_rules! in_order {
    ($order:expr, $transform:ident, $compress:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $transform(
            plan: Handle,
            input: In,
            output: Out,
            index: Out,
            len: usize,
        ) -> Status {
            let body = |arrays: &Arrays| transform(arrays, $order, (input, len), output, index);
            // SAFETY: `cudpp.h` asks for `len` bytes in both arrays, and one index.
            unsafe { run_on_text(plan, algorithm::BWT, &[output, input, index], len, &body) }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $compress(
            plan: Handle,
            input: In,
            index: Out,
            _histogram_size: Out,
            histogram: Out,
            offsets: Out,
            size: Out,
            words: Out,
            len: usize,
        ) -> Status {
            let outputs = [index, histogram, offsets, size, words];
            let body = |arrays: &Arrays| compress(arrays, $order, (input, len), outputs);
            let pointers = [words, input.cast_mut(), index, histogram, offsets, size];
            let pointers = pointers.map(Out::cast_const);
            // SAFETY: `cudpp.h` asks for a text of `len` bytes, and outputs of the sizes that `body` takes.
            unsafe { run_on_text(plan, algorithm::COMPRESS, &pointers, len, &body) }
        }
    };
}

in_order!(BwtOrder::Suffixes, cudppBurrowsWheelerTransform, cudppCompress);
in_order!(BwtOrder::Rotations, cudppBurrowsWheelerTransform_2_1, cudppCompress_2_1);

fn transform(
    arrays: &Arrays,
    order: BwtOrder,
    (input, len): (In, usize),
    output: Out,
    index: Out,
) -> Result {
    let (mut output, mut index) = (arrays.output(output, len)?, arrays.output::<u32>(index, 1)?);
    let row = text::bwt(arrays.stream, &arrays.input(input, len)?, &mut output, order)?;
    Ok(arrays.stream.fill(&mut index, row as u32)?)
}

fn compress(
    arrays: &Arrays,
    order: BwtOrder,
    (input, len): (In, usize),
    [index, histogram, offsets, size, words]: [Out; 5],
) -> Result {
    let compressed =
        text::compress_bare(arrays.stream, View::from(&arrays.input(input, len)?), order)?;
    arrays.store(&[compressed.index], index)?;
    arrays.store(&compressed.histogram, histogram)?;
    arrays.store(&compressed.offsets, offsets)?;
    arrays.store(&[compressed.words.len() as u32], size)?;
    arrays.store(&compressed.words, words)
}
