//! Scans.

use bytemuck::Pod;
use upsweep::{Operator, Stream, scan};

use super::operator::{upsweep_op, with_operator};
use crate::array::{Array, upsweep_array};
use crate::call::{Call, on_stream};
use crate::options::{GivenOptions, Options, Takes, set_length};
use crate::runtime::stream::upsweep_stream;
use crate::status::*;

/// Writes to `output[i]` the combination of the items up to and including `input[i]`. The two arrays
/// have one length, and may be the very same.
///
/// Options: `backward`, `initial`, `length`, segments, `heads`, `combine`, `identity`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_scan_inclusive(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
    op: upsweep_op,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| scan(stream, call, [input, output], op, options, false))
}

/// `upsweep_scan_inclusive`, of the items before `input[i]`. Without `initial`, it starts from 0, 1,
/// or the type's greatest or least value.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_scan_exclusive(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
    op: upsweep_op,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| scan(stream, call, [input, output], op, options, true))
}

fn scan(
    stream: &Stream,
    call: &Call,
    [input, output]: [Option<&upsweep_array>; 2],
    op: upsweep_op,
    options: GivenOptions,
    exclusive: bool,
) -> Result {
    let takes = [Takes::Backward, Takes::Operator, Takes::Length, Takes::Segments, Takes::Heads];
    let options = options.check(call, &takes)?;
    let input = (input != output).then(|| call.input("input", input)).transpose()?;
    let mut output = call.output("output", output)?;
    match input {
        Some(input) => with_operator!(stream, op, options, input, output, T, U => {
            into::<T, U, _>(stream, &input, &mut output, typed(op, &options)?, exclusive)
        }),
        None => with_operator!(stream, op, options, output, output, _T, U => {
            in_place::<U, _>(stream, &mut output, typed(op, &options)?, exclusive)
        }),
    }
}

fn typed<U: Pod, O>(op: O, given: &Options) -> Result<scan::Options<'_, U, O>> {
    let mut options = set_length!(scan::Options::new(op), length, given.length);
    if let Some(initial) = given.initial() {
        options = options.initial(initial);
    }
    if let Some(segments) = given.segments()? {
        options = options.segments(segments);
    }
    if let Some(heads) = &given.heads {
        options = with_flag!(heads, F => options.heads(heads.view::<F>()?));
    }
    Ok(options.direction(given.direction))
}

fn into<T: Pod, U: Pod, O: Operator<T, U>>(
    stream: &Stream,
    input: &Array,
    output: &mut Array,
    options: scan::Options<U, O>,
    exclusive: bool,
) -> Result {
    let scan = if exclusive { scan::exclusive } else { scan::inclusive };
    Ok(scan(stream, input.view::<T>()?, output.view_mut::<U>()?, options)?)
}

fn in_place<T: Pod, O: Operator<T>>(
    stream: &Stream,
    items: &mut Array,
    options: scan::Options<T, O>,
    exclusive: bool,
) -> Result {
    let scan = if exclusive { scan::exclusive_in_place } else { scan::inclusive_in_place };
    Ok(scan(stream, items.view_mut::<T>()?, options)?)
}
