//! Reductions by an unsorted index.

use upsweep::dynamic;
use upsweep::group::{self, Groups};

use super::operator::upsweep_op;
use super::reduction::{TAKES, reduction};
use crate::array::{Array, upsweep_array};
use crate::call::on_stream;
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Options, Takes};
use crate::status::*;

fn groups<'a>(indices: &'a Array, given: &'a Options) -> Result<Groups<'a>> {
    match (given.offsets(), given.length()) {
        (Some(_), Some(_)) => Err(Failure::invalid("length", "cannot be combined with offsets")),
        (Some(offsets), None) => Ok(Groups::dynamic_arranged(indices.view(), offsets)),
        (None, length) => Ok(Groups::dynamic_indices(indices.view(), length)),
    }
}

/// Reduces row `i` of `values` into row `indices[i]` of `output`, where a row has `width` items. A group's
/// result is that of its own rows in their order, with the same bits in every run. An index that names no row
/// of the output is invalid data. `op` and the types are as for `upsweep_axis_reduce`.
///
/// With `offsets`, `indices` is the order that `upsweep_group_arrange` wrote with them.
///
/// Options: `length`, `offsets`, `onto_output`, a float order, `correction`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_group_reduce(
    stream: *const upsweep_stream,
    indices: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    width: usize,
    output: Option<&upsweep_array>,
    op: upsweep_op,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options
            .check(call, &[TAKES[0], TAKES[1], Takes::Length, Takes::Offsets, Takes::OntoOutput])?;
        let options = group::Options::new(reduction(op, &given)?).width(width);
        let options = if given.onto_output { options.onto_output() } else { options };
        let (indices, mut arrays) =
            (call.input("indices", indices)?, call.pair(["values", "output"], [values, output])?);
        let (values, output) = arrays.views();
        Ok(dynamic::reduce_groups(stream, groups(&indices, &given)?, values, output, options)?)
    })
}

/// Writes the number of items of each group.
///
/// Options: `length`, `offsets`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_group_count(
    stream: *const upsweep_stream,
    indices: Option<&upsweep_array>,
    counts: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::Length, Takes::Offsets])?;
        let (indices, mut counts) =
            (call.input("indices", indices)?, call.output("counts", counts)?);
        Ok(dynamic::count_groups(stream, groups(&indices, &given)?, counts.view_mut())?)
    })
}

/// Lists the items of each group, for several reductions to share: those of group `g` are `order[offsets[g]]`
/// up to `order[offsets[g + 1]]`. Both are of 32 bits, and there is one offset more than groups.
///
/// Options: `length`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_group_arrange(
    stream: *const upsweep_stream,
    indices: Option<&upsweep_array>,
    order: Option<&upsweep_array>,
    offsets: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (given, indices) =
            (options.check(call, &[Takes::Length])?, call.input("indices", indices)?);
        let (mut order, mut offsets) =
            (call.output("order", order)?, call.output("offsets", offsets)?);
        Ok(dynamic::arrange_groups(
            stream,
            groups(&indices, &given)?,
            order.view_mut(),
            offsets.view_mut(),
        )?)
    })
}
