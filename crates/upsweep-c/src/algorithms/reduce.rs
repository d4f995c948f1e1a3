//! Reductions, and the places of extremes.

use upsweep::dynamic;
use upsweep::sort::Order;
use upsweep::{Stream, extrema, reduce};

use super::operator::{upsweep_op, with_operator};
use crate::array::upsweep_array;
use crate::call::{Call, on_stream};
use crate::fused::Input;
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Options, Takes};
use crate::status::*;

/// Combines the items of `input` into the one item of `output`, or those of each segment into an
/// item of `output`. The result has the bits of the last item of an inclusive scan.
///
/// Options: `initial`, `length`, segments, `combine`, `identity`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_reduce(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
    op: upsweep_op,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::Operator, Takes::Length, Takes::Segments])?;
        let (input, mut output) =
            (Input::new(call, "input", input)?, call.output("output", output)?);
        with_operator(stream, (op, &given), output.item, |op, initial| {
            let options = converted(op, initial, &given);
            let (segments, output) = (given.segments(), output.view_mut());
            match &input {
                Input::Stored(it) => dynamic::reduce(stream, it.view(), segments, output, options),
                Input::Fused(it) => {
                    dynamic::reduce_fused(stream, &it.view(), segments, output, options)
                }
            }
        })
    })
}

pub(super) fn converted<T, O>(
    op: O,
    initial: Option<T>,
    given: &Options,
) -> reduce::Options<'_, T, O> {
    let options = reduce::Options::new(op).dynamic_length(given.length());
    initial.into_iter().fold(options, reduce::Options::initial)
}

/// Writes where the least key first occurs to `index`, an array of one index for each segment;
/// without keys, all its bits are set. A NaN loses to any number; with `nan_first` the first NaN wins.
///
/// Options: a float order, `length`, segments.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_argmin(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    index: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        extremum(stream, call, [keys, index], options, Order::Ascending)
    })
}

/// `upsweep_argmin`, for the greatest.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_argmax(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    index: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        extremum(stream, call, [keys, index], options, Order::Descending)
    })
}

fn extremum(
    stream: &Stream,
    call: &Call,
    [keys, index]: [Option<&upsweep_array>; 2],
    options: GivenOptions,
    order: Order,
) -> Result {
    let given = options.check(call, &[Takes::FloatOrder, Takes::Length, Takes::Segments])?;
    let options = extrema::Options::default().dynamic_length(given.length());
    let options = given.float_order.into_iter().fold(options, extrema::Options::float_order);
    let options = given.segments().into_iter().fold(options, extrema::Options::segments);
    let (keys, mut index) = (call.input("keys", keys)?, call.output("index", index)?);
    Ok(dynamic::extremum(stream, keys.view(), index.view_mut(), order, options)?)
}
