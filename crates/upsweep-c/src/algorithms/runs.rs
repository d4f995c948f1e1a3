//! Runs of equal keys.

use upsweep::dynamic;
use upsweep::runs;

use super::operator::{upsweep_op, with_operator};
use crate::array::{Array, upsweep_array};
use crate::call::on_stream;
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Takes};
use crate::status::*;

/// Writes the first key and the length of each run of equal keys, and the number of runs to
/// `count`, an array of one index. The two outputs have any one length: they get the first that fit.
///
/// Options: a float order, `length`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_encode_runs(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    run_keys: Option<&upsweep_array>,
    lengths: Option<&upsweep_array>,
    count: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::FloatOrder, Takes::Length])?;
        let options = runs::Options::default().dynamic_length(given.length());
        let options = options.float_order(given.float_order.unwrap_or_default());
        let mut keys = call.pair(["keys", "run_keys"], [keys, run_keys])?;
        let (mut lengths, mut count) =
            (call.output("lengths", lengths)?, call.output("count", count)?);
        Ok(dynamic::encode_runs(
            stream,
            keys.views(),
            lengths.view_mut(),
            count.view_mut(),
            options,
        )?)
    })
}

/// `upsweep_encode_runs`, with the combination of each run's `values` in place of its length.
///
/// Options: a float order, `initial`, `length`, `combine`, `identity`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_reduce_by_key(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    run_keys: Option<&upsweep_array>,
    totals: Option<&upsweep_array>,
    count: Option<&upsweep_array>,
    op: upsweep_op,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::FloatOrder, Takes::Operator, Takes::Length])?;
        let mut keys = call.pair(["keys", "run_keys"], [keys, run_keys])?;
        let mut values = call.pair(["values", "totals"], [values, totals])?;
        let mut count = call.output("count", count)?;
        with_operator(stream, (op, &given), values.1.item, |op, initial| {
            let options = runs::ReduceOptions::from(super::reduce::converted(op, initial, &given));
            let options = options.float_order(given.float_order.unwrap_or_default());
            dynamic::reduce_by_key(stream, keys.views(), values.views(), count.view_mut(), options)
        })
    })
}

/// Writes `lengths[i]` pairs for each `i`: `i` to `items`, and 0, 1, 2 and so on to `ranks`, as many
/// as fit. `count` gets the number of pairs. All four are indices of one type.
///
/// Options: `length`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_expand_runs(
    stream: *const upsweep_stream,
    lengths: Option<&upsweep_array>,
    items: Option<&upsweep_array>,
    ranks: Option<&upsweep_array>,
    count: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::Length])?;
        let options = runs::Options::default().dynamic_length(given.length());
        let lengths = call.input("lengths", lengths)?;
        let mut outputs = [
            call.output("items", items)?,
            call.output("ranks", ranks)?,
            call.output("count", count)?,
        ];
        Ok(dynamic::expand_runs(
            stream,
            lengths.view(),
            outputs.each_mut().map(Array::view_mut),
            options,
        )?)
    })
}
