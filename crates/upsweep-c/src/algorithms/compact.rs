//! Compaction.

use upsweep::compact;
use upsweep::dynamic;

use crate::array::upsweep_array;
use crate::call::on_stream;
use crate::function::{custom, upsweep_function};
use crate::fused::Fused;
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Options, Takes};
use crate::status::*;

const TAKES: &[Takes] = &[Takes::Backward, Takes::Length];

/// Copies the items whose flags are not zero to `output`, in order, and writes their number to
/// `count`, an array of one index. `output` may have any length: it gets the first that fit.
///
/// Options: `backward`, `length`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_compact(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    flags: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
    count: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, TAKES)?;
        let (input, flags) = (call.input("input", input)?, call.input("flags", flags)?);
        let (mut output, mut count) =
            (call.output("output", output)?, call.output("count", count)?);
        let (output, count) = (output.view_mut(), count.view_mut());
        Ok(dynamic::compact(stream, input.view(), flags.view(), output, count, converted(&given))?)
    })
}

/// `upsweep_compact` of the items for which `predicate` holds.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_compact_if(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    predicate: *const upsweep_function,
    output: Option<&upsweep_array>,
    count: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, TAKES)?;
        let (input, predicate) = (call.input("input", input)?, custom(stream, predicate)?);
        let (mut output, mut count) =
            (call.output("output", output)?, call.output("count", count)?);
        let (predicate, output, count) = (predicate.view(), output.view_mut(), count.view_mut());
        Ok(dynamic::compact_if(stream, input.view(), predicate, output, count, converted(&given))?)
    })
}

/// `upsweep_compact` of an `upsweep_fused_array`, whose expression has two outputs: an item, and the
/// `UPSWEEP_BOOL` that keeps it.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_filter(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
    count: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (given, input) = (options.check(call, TAKES)?, Fused::new(call, input, &[])?);
        let (mut output, mut count) =
            (call.output("output", output)?, call.output("count", count)?);
        let (output, count) = (output.view_mut(), count.view_mut());
        Ok(dynamic::filter(stream, &input.view(), output, count, converted(&given))?)
    })
}

fn converted(given: &Options) -> compact::Options<'_> {
    compact::Options::new(given.direction).dynamic_length(given.length())
}
