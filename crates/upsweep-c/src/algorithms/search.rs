//! Searches among sorted keys, and histograms.

use upsweep::dynamic::{self, Bound};
use upsweep::{Stream, histogram, search};

use crate::array::{Array, upsweep_array};
use crate::call::{Call, on_stream};
use crate::fused::Input;
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Takes};
use crate::status::*;

/// Writes to the index `places[i]` how many of the sorted `keys` come before `needles[i]`.
///
/// Options: `descending` and a float order, as the keys were sorted; `length`, of the needles;
/// `key_length`; segments, of the keys. Each segment takes equally many of the needles.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_lower_bound(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    needles: Option<&upsweep_array>,
    places: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        search(stream, call, [keys, needles, places], options, Bound::Lower)
    })
}

/// `upsweep_lower_bound`, which also counts the keys that equal the needle.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_upper_bound(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    needles: Option<&upsweep_array>,
    places: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        search(stream, call, [keys, needles, places], options, Bound::Upper)
    })
}

fn search(
    stream: &Stream,
    call: &Call,
    [keys, needles, places]: [Option<&upsweep_array>; 3],
    options: GivenOptions,
    bound: Bound,
) -> Result {
    use Takes::*;
    let given = options.check(call, &[Descending, FloatOrder, Length, KeyLength, Segments])?;
    let options = search::Options::new(given.order)
        .float_order(given.float_order.unwrap_or_default())
        .dynamic_length(given.length())
        .dynamic_key_length(given.key_length.as_ref().map(Array::view));
    let options = given.segments().into_iter().fold(options, search::Options::segments);
    let (keys, needles) = (call.input("keys", keys)?, call.input("needles", needles)?);
    let mut places = call.output("places", places)?;
    Ok(dynamic::search(stream, keys.view(), needles.view(), places.view_mut(), bound, options)?)
}

/// Writes to the index `counts[b]` how many of the integers `bins` are `b`. A bin that has no count
/// is invalid data.
///
/// Options: `length`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_histogram(
    stream: *const upsweep_stream,
    bins: Option<&upsweep_array>,
    counts: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let given = options.check(call, &[Takes::Length])?;
        let options = histogram::Options::default().dynamic_length(given.length());
        let (bins, mut counts) = (Input::new(call, "bins", bins)?, call.output("counts", counts)?);
        Ok(match bins {
            Input::Stored(it) => dynamic::histogram(stream, it.view(), counts.view_mut(), options),
            Input::Fused(it) => {
                dynamic::histogram_fused(stream, &it.view(), counts.view_mut(), options)
            }
        }?)
    })
}
