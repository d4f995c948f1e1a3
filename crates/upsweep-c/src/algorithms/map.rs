//! Making each item of an array from those at its index in others.

use upsweep::map::{self, untyped};

use crate::array::upsweep_array;
use crate::call::on_stream;
use crate::function::{Function, upsweep_function};
use crate::options::{GivenOptions, Takes, set_length};
use crate::runtime::stream::upsweep_stream;
use crate::status::*;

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
        let options = set_length!(map::Options::default(), length, given.length);
        let (input, other) = (call.input("input", input)?, call.optional_input("other", other)?);
        let (function, mut output) =
            (Function::new(stream, function)?.map(), call.output("output", output)?);
        let other = match &other {
            Some(other) => Some((other.view()?, other.item.layout())),
            None => None,
        };
        let (input, result) = ((input.view()?, input.item.layout()), output.item.layout());
        let output = (output.view_mut()?, result);
        // SAFETY: an `Array` holds whole, aligned items of at most 128 bytes.
        Ok(unsafe { untyped::apply(stream, input, other, &function, output, options) }?)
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
        let options = set_length!(map::Options::default(), length, given.length);
        let (input, mut output) = (call.input("input", input)?, call.output("output", output)?);
        let [from, to] =
            [&input, &output].map(|it| it.element().ok_or_else(|| it.must_be("a number")));
        let (input, output) = ((input.view()?, from?), (output.view_mut()?, to?));
        // SAFETY: an `Array` holds whole, aligned items of its type.
        Ok(unsafe { untyped::convert(stream, input, output, options) }?)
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
        let mut output = call.output("output", output)?;
        let too_wide = || Failure::invalid("first", format!("is {first}, too much for 32 bits"));
        Ok(with_index!(output, I => {
            map::iota(stream, output.view_mut::<I>()?, I::try_from(first).ok().ok_or_else(too_wide)?)
        })?)
    })
}
