//! Making each item of an array from those at its index in others.

use upsweep::dynamic;
use upsweep::map;

use crate::array::{Array, upsweep_array};
use crate::call::on_stream;
use crate::function::{custom, upsweep_function};
use crate::fused::Fused;
use crate::memory::list;
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Takes};
use crate::status::*;

/// Stores the items of `input`, an `upsweep_fused_array`, in `outputs`: one for each of the expression's.
/// An output may be the very same as one of its `UPSWEEP_PER_ITEM` inputs.
///
/// Options: `length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_evaluate(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    outputs: *const upsweep_array,
    output_count: usize,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::Length])?;
        let options = map::Options::default().dynamic_length(given.length());
        // SAFETY: the caller gives so many.
        let outputs = unsafe { list("outputs", outputs, output_count) }?;
        let input = Fused::new(call, input, outputs)?;
        let outputs = outputs.iter().map(|output| call.output("an output", Some(output)));
        let mut outputs = outputs.collect::<Result<Vec<_>>>()?;
        Ok(dynamic::evaluate(
            stream,
            &input.view(),
            outputs.iter_mut().map(Array::view_mut),
            options,
        )?)
    })
}

/// Writes `function(input[i], other[i])` to `output[i]`. `other` may be NULL. The arrays may have any
/// types of up to 128 bytes.
///
/// Options: `length`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_map(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    other: Option<&upsweep_array>,
    function: *const upsweep_function,
    output: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::Length])?;
        let options = map::Options::default().dynamic_length(given.length());
        let (input, other) = (call.input("input", input)?, call.optional_input("other", other)?);
        let (function, mut output) = (custom(stream, function)?, call.output("output", output)?);
        let (other, function) = (other.as_ref().map(Array::view), function.view());
        Ok(dynamic::map(stream, input.view(), other, function, output.view_mut(), options)?)
    })
}

/// Converts each number to the output's type. Integers wrap, floats round to nearest, and a float
/// becomes the nearest integer toward zero that the type has, or 0 for a NaN.
///
/// Options: `length`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_cast(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::Length])?;
        let options = map::Options::default().dynamic_length(given.length());
        let (input, mut output) = (call.input("input", input)?, call.output("output", output)?);
        Ok(dynamic::cast(stream, input.view(), output.view_mut(), options)?)
    })
}

/// Writes the index `first + i` to `output[i]`. The last must fit.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_iota(
    stream: *const upsweep_stream,
    output: Option<&upsweep_array>,
    first: u64,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        Ok(dynamic::iota(stream, call.output("output", output)?.view_mut(), first.into())?)
    })
}
