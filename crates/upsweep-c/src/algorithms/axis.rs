//! Scans, reductions and copies of arrays with any strides.

use upsweep::axis::{Layout, ScanOptions};
use upsweep::dynamic::{self, Prefix};

use super::operator::{built_in, upsweep_op};
use super::reduction::{TAKES, reduction};
use crate::array::upsweep_array;
use crate::call::on_stream;
use crate::memory::{item, list, required};
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Takes};
use crate::status::*;

/// How an array of up to 16 axes lies in a flat one, which starts at whichever item is first in memory.
#[repr(C)]
pub struct upsweep_layout {
    /// The number of axes.
    axes: usize,
    /// The length of each.
    shape: *const usize,
    /// The items from one to the next along each. They may be negative, and an input's may be zero. NULL
    /// stands for no gaps, with the last axis running fastest.
    strides: *const i64,
}

/// The lists are copied before anything is written.
fn layout(name: &str, given: Option<&upsweep_layout>) -> Result<Layout> {
    let &upsweep_layout { axes, shape, strides } = required(name, given)?;
    // SAFETY: the header says that both lists have an item for each axis, and `isize` has 64 bits.
    unsafe {
        let shape = list("shape", shape, axes)?;
        Ok(match strides.is_null() {
            true => Layout::dense(shape),
            false => Layout::strided(shape, list("strides", strides.cast(), axes)?),
        }?)
    }
}

/// Reduces each line along `axis` to an item of `output`, which is dense and has the other axes in their
/// order. A line gives the bits that it would give as a row.
///
/// `op` is any but `UPSWEEP_CUSTOM`. The output's type is the items' own, a wider one, or for integers any
/// float. An output of f16 or bf16 is computed in f32, and rounded once.
///
/// Options: a float order, `correction`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_axis_reduce(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    input_layout: Option<&upsweep_layout>,
    axis: usize,
    output: Option<&upsweep_array>,
    op: upsweep_op,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (reduction, from) =
            (reduction(op, &options.check(call, &TAKES)?)?, layout("input_layout", input_layout)?);
        let mut arrays = call.pair(["input", "output"], [input, output])?;
        let (input, output) = arrays.views();
        Ok(dynamic::reduce_axis(stream, (input, &from), axis, output, reduction)?)
    })
}

/// An inclusive scan of each line along `axis`, by a built-in operator and with the types of
/// `upsweep_axis_reduce`. The layouts have one shape. With the very same array and layout, it works in place.
///
/// Options: `backward`, `initial`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_axis_scan_inclusive(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    input_layout: Option<&upsweep_layout>,
    axis: usize,
    output: Option<&upsweep_array>,
    output_layout: Option<&upsweep_layout>,
    op: upsweep_op,
    options: GivenOptions,
) -> upsweep_status {
    scan(
        stream,
        [input, output],
        [input_layout, output_layout],
        (axis, op, Prefix::Inclusive),
        options,
    )
}

/// `upsweep_axis_scan_inclusive`, of the items before each.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_axis_scan_exclusive(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    input_layout: Option<&upsweep_layout>,
    axis: usize,
    output: Option<&upsweep_array>,
    output_layout: Option<&upsweep_layout>,
    op: upsweep_op,
    options: GivenOptions,
) -> upsweep_status {
    scan(
        stream,
        [input, output],
        [input_layout, output_layout],
        (axis, op, Prefix::Exclusive),
        options,
    )
}

fn scan(
    stream: *const upsweep_stream,
    [input, output]: [Option<&upsweep_array>; 2],
    [from, to]: [Option<&upsweep_layout>; 2],
    (axis, op, prefix): (usize, upsweep_op, Prefix),
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::Backward, Takes::Initial])?;
        let (from, to) = (layout("input_layout", from)?, layout("output_layout", to)?);
        let input =
            (input != output || from != to).then(|| call.input("input", input)).transpose()?;
        let mut output = call.output("output", output)?;
        // SAFETY: the header says that it is an item of the output's type.
        let initial = unsafe { item(given.initial, output.item.size()) };
        let options = initial
            .into_iter()
            .fold(ScanOptions::new(built_in(op)?).direction(given.direction), ScanOptions::initial);
        let input = input.as_ref().map(|it| (it.view(), &from));
        Ok(dynamic::scan_axis(stream, input, axis, (output.view_mut(), &to), prefix, options)?)
    })
}

/// Copies each item to the same indices of `output`. The layouts have one shape, so a transpose gives one of
/// them its strides in the opposite order.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_copy_strided(
    stream: *const upsweep_stream,
    input: Option<&upsweep_array>,
    input_layout: Option<&upsweep_layout>,
    output: Option<&upsweep_array>,
    output_layout: Option<&upsweep_layout>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (from, to) =
            (layout("input_layout", input_layout)?, layout("output_layout", output_layout)?);
        let mut arrays = call.pair(["input", "output"], [input, output])?;
        let (input, output) = arrays.views();
        Ok(dynamic::copy_strided(stream, (input, &from), (output, &to))?)
    })
}
