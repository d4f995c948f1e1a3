//! Scans.

use upsweep::dynamic::{self, Prefix};
use upsweep::{Stream, scan};

use super::operator::{upsweep_op, with_operator};
use crate::array::{Array, upsweep_array};
use crate::call::{Call, on_stream};
use crate::fused::Input;
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Takes};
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
    on_stream(stream, |stream, call| {
        scan(stream, call, [input, output], op, options, Prefix::Inclusive)
    })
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
    on_stream(stream, |stream, call| {
        scan(stream, call, [input, output], op, options, Prefix::Exclusive)
    })
}

fn scan(
    stream: &Stream,
    call: &Call,
    [input, output]: [Option<&upsweep_array>; 2],
    op: upsweep_op,
    options: GivenOptions,
    prefix: Prefix,
) -> Result {
    let takes = [Takes::Backward, Takes::Operator, Takes::Length, Takes::Segments, Takes::Heads];
    let given = options.check(call, &takes)?;
    let input = (input != output).then(|| Input::new(call, "input", input)).transpose()?;
    let mut output = call.output("output", output)?;
    with_operator(stream, (op, &given), output.item, |op, initial| {
        let options =
            scan::Options::new(op).direction(given.direction).dynamic_length(given.length());
        let options = initial.into_iter().fold(options, scan::Options::initial);
        let options = given.segments().into_iter().fold(options, scan::Options::segments);
        let options =
            given.heads.iter().map(Array::view).fold(options, scan::Options::dynamic_heads);
        let output = output.view_mut();
        match &input {
            None => dynamic::scan(stream, None, output, prefix, options),
            Some(Input::Stored(it)) => {
                dynamic::scan(stream, Some(it.view()), output, prefix, options)
            }
            Some(Input::Fused(it)) => {
                dynamic::scan_fused(stream, &it.view(), output, prefix, options)
            }
        }
    })
}
