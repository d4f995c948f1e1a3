//! Sorts by several columns, distinct keys, and membership.

use upsweep::columns::{self, Column};
use upsweep::sort::{FloatOrder, Order};
use upsweep::{dynamic, unique};

use crate::array::{Array, upsweep_array};
use crate::call::{Call, on_stream};
use crate::memory::{choice, list};
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Takes};
use crate::status::*;

/// Where a column's NaNs go, and which of its floats are equal.
pub type upsweep_float_order = u32;
/// -0 equals +0, and all NaNs equal each other and are greatest.
pub const UPSWEEP_NAN_GREATEST: upsweep_float_order = 0;
/// IEEE 754's total order, where keys are equal only if their bits are.
pub const UPSWEEP_TOTAL_ORDER: upsweep_float_order = 1;
/// NaNs come last in both directions.
pub const UPSWEEP_NAN_LAST: upsweep_float_order = 2;
/// NaNs come first in both directions.
pub const UPSWEEP_NAN_FIRST: upsweep_float_order = 3;

const FLOAT_ORDERS: &[(upsweep_float_order, FloatOrder)] = &[
    (UPSWEEP_NAN_GREATEST, FloatOrder::NanGreatest),
    (UPSWEEP_TOTAL_ORDER, FloatOrder::Total),
    (UPSWEEP_NAN_LAST, FloatOrder::NanLast),
    (UPSWEEP_NAN_FIRST, FloatOrder::NanFirst),
];

/// A key for each row of a table. Zeros stand for the defaults.
#[repr(C)]
pub struct upsweep_column {
    /// Numbers, or the bytes of strings.
    keys: Option<&'static upsweep_array>,
    /// For strings: number `i` runs from `offsets[i]` up to `offsets[i + 1]`. A call then waits, and cannot
    /// be captured.
    offsets: Option<&'static upsweep_array>,
    /// Not zero if the greatest keys come first.
    descending: u32,
    /// That of floats.
    float_order: upsweep_float_order,
}

/// Lends `body` so many columns, and the options of a call on them.
///
/// # Safety
/// `given` points to `count` columns.
unsafe fn with_columns(
    call: &Call,
    (given, count): (*const upsweep_column, usize),
    options: GivenOptions,
    body: impl FnOnce(&[Column], columns::Options) -> upsweep::Result<()>,
) -> Result {
    let check = |column: &upsweep_column| -> Result<_> {
        let order = if column.descending != 0 { Order::Descending } else { Order::Ascending };
        let (keys, offsets) =
            (call.input("a column", column.keys)?, call.optional_input("offsets", column.offsets)?);
        let keys = if offsets.is_some() { keys.of_size(1)? } else { keys };
        Ok((keys, offsets, order, choice("float_order", column.float_order, FLOAT_ORDERS)?))
    };
    // SAFETY: there are so many, and they are read before anything is written.
    let checked =
        unsafe { list("columns", given, count) }?.iter().map(check).collect::<Result<Vec<_>>>()?;
    let columns = checked.iter().map(|(keys, offsets, order, floats)| {
        let strings = offsets.as_ref().map(|it| Column::dynamic_strings(keys.bytes(), it.view()));
        strings.unwrap_or(Column::dynamic(keys.view())).order(*order).float_order(*floats)
    });
    let given = options.check(call, &[Takes::Length])?;
    Ok(body(&Vec::from_iter(columns), columns::Options::default().dynamic_length(given.length()))?)
}

/// Writes the numbers of a table's rows in sorted order, by up to 16 columns. The first decides, the next
/// breaks its ties, and rows that tie in all keep their order. With fewer `indices` than rows, those are the top ones.
///
/// Options: `length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_sort_by_columns(
    stream: *const upsweep_stream,
    columns: *const upsweep_column,
    column_count: usize,
    indices: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let mut indices = call.output("indices", indices)?;
        let sort = |columns: &[Column], options: columns::Options| {
            dynamic::sort_by_columns(stream, columns, indices.view_mut(), options)
        };
        // SAFETY: the caller gives so many columns.
        unsafe { with_columns(call, (columns, column_count), options, sort) }
    })
}

/// Finds the distinct rows of a table in sorted order, and writes their number to `count`, an array of one
/// index. The other outputs may be NULL.
///
/// `keys`, `firsts` and `counts` get each one's key, first row and number of rows, as far as they have room.
/// `keys` needs one column of numbers. `inverse` gets each row's number among the distinct ones.
///
/// Options: `length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_unique(
    stream: *const upsweep_stream,
    columns: *const upsweep_column,
    column_count: usize,
    keys: Option<&upsweep_array>,
    firsts: Option<&upsweep_array>,
    counts: Option<&upsweep_array>,
    inverse: Option<&upsweep_array>,
    count: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let mut arrays = [
            call.optional_output("keys", keys)?,
            call.optional_output("firsts", firsts)?,
            call.optional_output("counts", counts)?,
            call.optional_output("inverse", inverse)?,
        ];
        let (mut outputs, mut count) = (unique::Outputs::default(), call.output("count", count)?);
        [outputs.keys, outputs.firsts, outputs.counts, outputs.inverse] =
            arrays.each_mut().map(|it| it.as_mut().map(Array::view_mut));
        let find = |columns: &[Column], options: columns::Options| {
            dynamic::unique(stream, columns, outputs, count.view_mut(), options)
        };
        // SAFETY: the caller gives so many columns.
        unsafe { with_columns(call, (columns, column_count), options, find) }
    })
}

/// Writes to `flags`, of 8 bits, 1 for each of `items` that equals one of `keys`, and 0 for the others. The
/// keys may come in any order.
///
/// Options: `length`, which counts the items.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_contains(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    items: Option<&upsweep_array>,
    flags: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (given, keys) = (options.check(call, &[Takes::Length])?, call.input("keys", keys)?);
        let mut arrays = call.pair(["items", "flags"], [items, flags])?;
        let ((items, flags), options) =
            (arrays.views(), unique::Options::default().dynamic_length(given.length()));
        Ok(dynamic::contains(stream, keys.view(), items, flags, options)?)
    })
}
