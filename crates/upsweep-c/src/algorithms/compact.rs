//! Compaction.

use upsweep::compact;

use crate::array::upsweep_array;
use crate::call::on_stream;
use crate::function::{Function, upsweep_function};
use crate::options::{GivenOptions, Options, Takes, set_length};
use crate::runtime::stream::upsweep_stream;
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
        let (input, flags, options) =
            (call.input("input", input)?, call.input("flags", flags)?, typed(&given)?);
        let (mut output, mut count) =
            (call.output("output", output)?.like(&input)?, call.output("count", count)?);
        Ok(with_item!(input, T => with_flag!(flags, F => with_index!(count, I => {
            let (output, count) = (output.view_mut::<T>()?, count.view_mut::<I>()?);
            compact::by_flags_into(stream, input.view()?, flags.view::<F>()?, output, count, options)
        })))?)
    })
}

/// `upsweep_compact` of the records for which `predicate` holds.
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
        let (input, predicate) = (call.input("input", input)?, Function::new(stream, predicate)?);
        let (mut output, mut count) =
            (call.output("output", output)?.like(&input)?, call.output("count", count)?);
        Ok(with_record!(input, T => with_index!(count, I => compact::by_predicate_into(
            stream,
            input.view::<T>()?,
            &predicate.predicate(),
            output.view_mut()?,
            count.view_mut::<I>()?,
            typed(&given)?,
        )))?)
    })
}

fn typed(given: &Options) -> Result<compact::Options<'_>> {
    Ok(set_length!(compact::Options::new(given.direction), length, given.length))
}
