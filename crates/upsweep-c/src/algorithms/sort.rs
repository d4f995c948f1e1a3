//! Sorts.

use upsweep::dynamic;
use upsweep::sort;

use crate::array::{Array, Pair, upsweep_array};
use crate::call::on_stream;
use crate::function::{custom, upsweep_function};
use crate::fused::Input;
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Options, Takes};
use crate::status::*;

const TAKES: &[Takes] =
    &[Takes::Descending, Takes::FloatOrder, Takes::Bits, Takes::Length, Takes::Segments];

/// Sorts `keys` in place, and moves `values` with them, which is NULL or has items of up to 16 bytes.
/// Equal keys keep their order, in this and every other sort; but bare zeros and NaNs go by their bits.
///
/// Options: `descending`, a float order, bits, `length`, segments. Floats need `total_order` for bits.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_sort(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, TAKES)?;
        let (mut keys, mut values) =
            (call.output("keys", keys)?, call.optional_output("values", values)?);
        Ok(dynamic::sort(
            stream,
            keys.view_mut(),
            values.as_mut().map(Array::view_mut),
            converted(&given),
        )?)
    })
}

/// `upsweep_sort`, into other arrays. `values` and `sorted_values` may both be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_sort_into(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    sorted_keys: Option<&upsweep_array>,
    sorted_values: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, TAKES)?;
        let mut keys = call.pair(["keys", "sorted_keys"], [keys, sorted_keys])?;
        let mut values =
            call.optional_pair(["values", "sorted_values"], [values, sorted_values])?;
        Ok(dynamic::sort_into(
            stream,
            keys.views(),
            values.as_mut().map(Pair::views),
            converted(&given),
        )?)
    })
}

/// Writes to `indices` the positions of `keys` in sorted order, counted from their segment's start.
/// The options are those of `upsweep_sort`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_sort_indices(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    indices: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, TAKES)?;
        let (keys, mut indices) =
            (Input::new(call, "keys", keys)?, call.output("indices", indices)?);
        let (indices, options) = (indices.view_mut(), converted(&given));
        Ok(match &keys {
            Input::Stored(keys) => dynamic::sort_indices(stream, keys.view(), indices, options),
            Input::Fused(keys) => {
                dynamic::sort_indices_fused(stream, &keys.view(), indices, options)
            }
        }?)
    })
}

/// Sorts the items of `keys` in place by a comparison that says whether `a` is less than `b`.
/// `values` is as for `upsweep_sort`.
///
/// Options: `descending`, `length`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_sort_by(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    less: *const upsweep_function,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::Descending, Takes::Length])?;
        let (mut keys, less) = (call.output("keys", keys)?, custom(stream, less)?);
        let mut values = call.optional_output("values", values)?;
        let (values, less) = (values.as_mut().map(Array::view_mut), less.view());
        Ok(dynamic::sort_by(stream, keys.view_mut(), values, less, converted(&given))?)
    })
}

/// Writes to `indices` the positions of some strings in the order of their bytes, and waits. String
/// `i` runs from `bytes[offsets[i]]` up to `bytes[offsets[i + 1]]`.
///
/// Options: `descending`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_sort_strings(
    stream: *const upsweep_stream,
    bytes: Option<&upsweep_array>,
    offsets: Option<&upsweep_array>,
    indices: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let order = options.check(call, &[Takes::Descending])?.order;
        let (bytes, offsets) =
            (call.input("bytes", bytes)?.of_size(1)?, call.input("offsets", offsets)?);
        let mut indices = call.output("indices", indices)?;
        Ok(dynamic::sort_strings(
            stream,
            bytes.bytes(),
            None,
            offsets.view(),
            indices.view_mut(),
            order,
        )?)
    })
}

/// `upsweep_sort_strings`, where string `i` runs from `bytes[starts[i]]` up to the first
/// `terminator`, or else to the end.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_sort_terminated_strings(
    stream: *const upsweep_stream,
    bytes: Option<&upsweep_array>,
    terminator: u8,
    starts: Option<&upsweep_array>,
    indices: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let order = options.check(call, &[Takes::Descending])?.order;
        let (bytes, starts) =
            (call.input("bytes", bytes)?.of_size(1)?, call.input("starts", starts)?);
        let mut indices = call.output("indices", indices)?;
        Ok(dynamic::sort_strings(
            stream,
            bytes.bytes(),
            Some(terminator),
            starts.view(),
            indices.view_mut(),
            order,
        )?)
    })
}

fn converted(given: &Options) -> sort::Options<'_> {
    let options =
        sort::Options::new(given.order).float_order(given.float_order.unwrap_or_default());
    let options = given.bits.clone().into_iter().fold(options, sort::Options::bits);
    let options = given.segments().into_iter().fold(options, sort::Options::segments);
    options.dynamic_length(given.length())
}
