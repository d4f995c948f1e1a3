//! Histograms of floats.

use upsweep::histogram::{self, Bins};
use upsweep::{Stream, dynamic};

use crate::array::upsweep_array;
use crate::call::{Call, on_stream};
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Takes};
use crate::status::*;

/// Writes to the indices `counts` how many of the floats `items` lie in each of as many even bins
/// from `first` to `last`, as `numpy.histogram` does. NaNs and items outside the bins are left out.
///
/// Options: `length`, or segments, whose counts then follow one another.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_histogram_even(
    stream: *const upsweep_stream,
    items: Option<&upsweep_array>,
    first: f64,
    last: f64,
    counts: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        count(stream, call, [items, counts], Bins::even(first..=last), options)
    })
}

/// `upsweep_histogram_even`, for the bins between `edges`, which number one more than the counts.
/// They are `f64` or of the items' type. Edges that fall are invalid data.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_histogram_edges(
    stream: *const upsweep_stream,
    items: Option<&upsweep_array>,
    edges: Option<&upsweep_array>,
    counts: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let edges = call.input("edges", edges)?;
        count(stream, call, [items, counts], Bins::dynamic_edges(edges.view()), options)
    })
}

fn count(
    stream: &Stream,
    call: &Call,
    [items, counts]: [Option<&upsweep_array>; 2],
    bins: Bins,
    options: GivenOptions,
) -> Result {
    let given = options.check(call, &[Takes::Length, Takes::Segments])?;
    let bins = given.segments().into_iter().fold(bins, Bins::in_each);
    let options = histogram::Options::default().dynamic_length(given.length());
    let (items, mut counts) = (call.input("items", items)?, call.output("counts", counts)?);
    Ok(dynamic::float_histogram(stream, items.view(), bins, counts.view_mut(), options)?)
}
