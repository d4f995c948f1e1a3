//! Merges and set operations of sorted arrays.

use upsweep::dynamic;
use upsweep::merge::{self, SetOperation};

use crate::array::{Array, upsweep_array};
use crate::call::on_stream;
use crate::memory::choice;
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Options, Takes};
use crate::status::*;

/// What to keep of a key that the left input has `l` times and the right `r` times.
pub type upsweep_set_operation = u32;
/// The greater of `l` and `r`.
pub const UPSWEEP_UNION: upsweep_set_operation = 0;
/// The lesser of `l` and `r`.
pub const UPSWEEP_INTERSECTION: upsweep_set_operation = 1;
/// `l - r`, or none.
pub const UPSWEEP_DIFFERENCE: upsweep_set_operation = 2;
/// `l - r` or `r - l`.
pub const UPSWEEP_SYMMETRIC_DIFFERENCE: upsweep_set_operation = 3;

const OPERATIONS: &[(u32, SetOperation)] = &[
    (UPSWEEP_UNION, SetOperation::Union),
    (UPSWEEP_INTERSECTION, SetOperation::Intersection),
    (UPSWEEP_DIFFERENCE, SetOperation::Difference),
    (UPSWEEP_SYMMETRIC_DIFFERENCE, SetOperation::SymmetricDifference),
];

const TAKES: &[Takes] =
    &[Takes::Descending, Takes::FloatOrder, Takes::Length, Takes::Segments, Takes::RightInput];

/// Merges two sorted arrays into `merged_keys`, which is as long as both. Of equal keys the left ones
/// come first. The three arrays of values are all NULL, or have items of up to 16 bytes. If the keys
/// are not sorted, each item is still written once.
///
/// Options: `descending` and a float order, as the keys were sorted; `length`, of the left input;
/// `right_length`. Or in place of lengths, segments without padding, which are merged pair by pair
/// and lie end to end in the output; `right_rows` or `right_offsets` if the right ones differ.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_merge(
    stream: *const upsweep_stream,
    left_keys: Option<&upsweep_array>,
    left_values: Option<&upsweep_array>,
    right_keys: Option<&upsweep_array>,
    right_values: Option<&upsweep_array>,
    merged_keys: Option<&upsweep_array>,
    merged_values: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, TAKES)?;
        let keys = [call.input("left_keys", left_keys)?, call.input("right_keys", right_keys)?];
        let mut merged = call.output("merged_keys", merged_keys)?;
        let mut values = match [left_values, right_values, merged_values] {
            [None, None, None] => None,
            _ => Some((
                [
                    call.input("left_values", left_values)?,
                    call.input("right_values", right_values)?,
                ],
                call.output("merged_values", merged_values)?,
            )),
        };
        let values = values
            .as_mut()
            .map(|(inputs, merged)| (inputs.each_ref().map(Array::view), merged.view_mut()));
        let keys = (keys.each_ref().map(Array::view), merged.view_mut());
        Ok(dynamic::merge(stream, keys, values, converted(&given))?)
    })
}

/// Writes the sorted result of a set operation to the start of `output`, as far as it fits, and its
/// whole length to `count`, an array of one index. The options are those of `upsweep_merge`. With
/// segments, `count` gets the offsets of their results.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_combine_sets(
    stream: *const upsweep_stream,
    left_keys: Option<&upsweep_array>,
    right_keys: Option<&upsweep_array>,
    operation: upsweep_set_operation,
    output: Option<&upsweep_array>,
    count: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, TAKES)?;
        let operation = choice("operation", operation, OPERATIONS)?;
        let keys = [call.input("left_keys", left_keys)?, call.input("right_keys", right_keys)?];
        let (mut output, mut count) =
            (call.output("output", output)?, call.output("count", count)?);
        let (keys, options) = (keys.each_ref().map(Array::view), converted(&given));
        Ok(dynamic::combine_sets(
            stream,
            keys,
            operation,
            output.view_mut(),
            count.view_mut(),
            options,
        )?)
    })
}

fn converted(given: &Options) -> merge::Options<'_> {
    let options = merge::Options::new(given.order)
        .float_order(given.float_order.unwrap_or_default())
        .dynamic_left_length(given.length())
        .dynamic_right_length(given.right_length.as_ref().map(Array::view));
    given
        .segments()
        .map_or(options, |left| options.segments(left, given.right_segments().unwrap_or(left)))
}
