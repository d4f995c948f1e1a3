//! Moving items by their indices.

use upsweep::dynamic;
use upsweep::{Stream, permute};

use crate::array::upsweep_array;
use crate::call::{Call, on_stream};
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Takes};
use crate::status::*;

/// Writes `input[indices[i]]` to `output[i]`. An index out of range is invalid data.
///
/// Options: `length`, of the indices; segments, of the array that is indexed. Each segment takes
/// equally many of the indices, which count from its start.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_gather(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    indices: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        permute(stream, call, [input, indices, output], options, false)
    })
}

/// Writes `input[i]` to `output[indices[i]]`. Of equal indices the last wins. The options are those
/// of `upsweep_gather`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_scatter(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    indices: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| permute(stream, call, [input, indices, output], options, true))
}

fn permute(
    stream: &Stream,
    call: &Call,
    [input, indices, output]: [Option<&upsweep_array>; 3],
    options: GivenOptions,
    scatters: bool,
) -> Result {
    let given = options.check(call, &[Takes::Length, Takes::Segments])?;
    let options = permute::Options::default().dynamic_length(given.length());
    let options = given.segments().into_iter().fold(options, permute::Options::segments);
    let (input, indices) = (call.input("input", input)?, call.input("indices", indices)?);
    let permute = if scatters { dynamic::scatter } else { dynamic::gather };
    Ok(permute(
        stream,
        input.view(),
        indices.view(),
        call.output("output", output)?.view_mut(),
        options,
    )?)
}
