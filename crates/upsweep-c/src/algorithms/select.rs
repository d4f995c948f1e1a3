//! Top-k, ranks and quantiles.

use upsweep::dynamic::{self, AnyView, AnyViewMut, Selected};
use upsweep::select::{self, Method, QuantileOptions};

use crate::array::{Array, Pair, upsweep_array};
use crate::call::{Call, on_stream};
use crate::memory::{choice, list};
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Takes};
use crate::status::*;

/// What a quantile is when it falls between two keys: NumPy's methods of the same names.
pub type upsweep_quantile_method = u32;
/// The point that far between them.
pub const UPSWEEP_QUANTILE_LINEAR: upsweep_quantile_method = 0;
/// The lesser.
pub const UPSWEEP_QUANTILE_LOWER: upsweep_quantile_method = 1;
/// The greater.
pub const UPSWEEP_QUANTILE_HIGHER: upsweep_quantile_method = 2;
/// The nearer, or half-way the one of even rank.
pub const UPSWEEP_QUANTILE_NEAREST: upsweep_quantile_method = 3;
/// The point half-way.
pub const UPSWEEP_QUANTILE_MIDPOINT: upsweep_quantile_method = 4;

const METHODS: &[(u32, Method)] = &[
    (UPSWEEP_QUANTILE_LINEAR, Method::Linear),
    (UPSWEEP_QUANTILE_LOWER, Method::Lower),
    (UPSWEEP_QUANTILE_HIGHER, Method::Higher),
    (UPSWEEP_QUANTILE_NEAREST, Method::Nearest),
    (UPSWEEP_QUANTILE_MIDPOINT, Method::Midpoint),
];

/// Writes the first `k` items that `upsweep_sort` would give for each segment: their keys, their
/// indices within the segment, and their values. Any output may be NULL, and `values` is NULL if
/// `selected_values` is. Fewer than `k` items are an error, unless `or_fewer` is set.
///
/// Options: `descending`, a float order, `length`, segments, `or_fewer`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_top_k(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    k: usize,
    selected_keys: Option<&upsweep_array>,
    indices: Option<&upsweep_array>,
    selected_values: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let arrays = [keys, values, selected_keys, indices, selected_values];
        select_items(call, arrays, options, |keys, selected, options| {
            dynamic::top_k(stream, keys, k, selected, options)
        })
    })
}

/// `upsweep_top_k`, for the items at `rank_count` ranks, which count from 0 and lie in host memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_select_ranks(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    ranks: *const usize,
    rank_count: usize,
    selected_keys: Option<&upsweep_array>,
    indices: Option<&upsweep_array>,
    selected_values: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        // SAFETY: the caller gives so many, and they are copied before anything is written.
        let ranks = unsafe { list("ranks", ranks, rank_count) }?.to_vec();
        let arrays = [keys, values, selected_keys, indices, selected_values];
        select_items(call, arrays, options, |keys, selected, options| {
            dynamic::select_ranks(stream, keys, &ranks, selected, options)
        })
    })
}

fn select_items(
    call: &Call,
    [keys, values, selected_keys, indices, selected_values]: [Option<&upsweep_array>; 5],
    options: GivenOptions,
    select: impl FnOnce(AnyView, Selected, select::Options) -> upsweep::Result<()>,
) -> Result {
    use Takes::*;
    let given = options.check(call, &[Descending, FloatOrder, Length, Segments, OrFewer])?;
    let options = select::Options::new(given.order)
        .float_order(given.float_order.unwrap_or_default())
        .dynamic_length(given.length());
    let options = given.segments().into_iter().fold(options, select::Options::segments);
    let keys = call.input("keys", keys)?;
    let mut selected_keys = call.optional_output("selected_keys", selected_keys)?;
    let mut indices = call.optional_output("indices", indices)?;
    let mut values =
        call.optional_pair(["values", "selected_values"], [values, selected_values])?;
    let selected = Selected {
        keys: selected_keys.as_mut().map(Array::view_mut),
        indices: indices.as_mut().map(Array::view_mut),
        values: values.as_mut().map(Pair::views),
    };
    Ok(select(keys.view(), selected, if given.or_fewer { options.or_fewer() } else { options })?)
}

/// Writes for each segment `quantile_count` results, of type `f32` or `f64`, as NumPy's `quantile`
/// gives them. The quantiles lie from 0 to 1, and in host memory. A result is NaN without keys, and
/// if a key is NaN unless `skip_nans` is set.
///
/// Options: `length`, segments, `skip_nans`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_quantiles(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    quantiles: *const f64,
    quantile_count: usize,
    method: upsweep_quantile_method,
    results: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let method = choice("method", method, METHODS)?;
        // SAFETY: the caller gives so many, and they are copied before anything is written.
        let quantiles = unsafe { list("quantiles", quantiles, quantile_count) }?.to_vec();
        find_quantiles(call, [keys, results], options, |keys, results, options| {
            dynamic::quantiles(stream, keys, &quantiles, results, options.method(method))
        })
    })
}

/// `upsweep_quantiles` for one half. That of an even number of keys is the mean of the middle two.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_median(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    results: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        find_quantiles(call, [keys, results], options, |keys, results, options| {
            dynamic::median(stream, keys, results, options)
        })
    })
}

fn find_quantiles(
    call: &Call,
    [keys, results]: [Option<&upsweep_array>; 2],
    options: GivenOptions,
    find: impl FnOnce(AnyView, AnyViewMut, QuantileOptions) -> upsweep::Result<()>,
) -> Result {
    let given = options.check(call, &[Takes::Length, Takes::Segments, Takes::SkipNans])?;
    let options = QuantileOptions::default().dynamic_length(given.length());
    let options = given.segments().into_iter().fold(options, QuantileOptions::segments);
    let (keys, mut results) = (call.input("keys", keys)?, call.output("results", results)?);
    let options = if given.skip_nans { options.skip_nans() } else { options };
    Ok(find(keys.view(), results.view_mut(), options)?)
}
