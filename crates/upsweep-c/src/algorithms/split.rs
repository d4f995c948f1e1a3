//! Multisplit.

use upsweep::Stream;
use upsweep::dynamic::{self, AnyBuckets};

use crate::array::{Pair, upsweep_array};
use crate::call::{Call, on_stream};
use crate::function::{custom, upsweep_function};
use crate::objects::upsweep_stream;
use crate::status::*;

/// Writes `keys` to `split_keys` bucket by bucket, each bucket in input order, and likewise the items
/// of `values`, which with `split_values` may be NULL. A key's bucket is its bits from `first_bit` up
/// to `end_bit`, at most 32. `offsets` has one index more than there are buckets, and gets their starts.
/// Keys have 1, 2, 4 or 8 bytes, and values up to 16.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_split(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    split_keys: Option<&upsweep_array>,
    split_values: Option<&upsweep_array>,
    offsets: Option<&upsweep_array>,
    first_bit: u32,
    end_bit: u32,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let arrays = [keys, values, split_keys, split_values, offsets];
        split(stream, call, arrays, AnyBuckets::Bits(first_bit..end_bit))
    })
}

/// `upsweep_split` of keys of up to 16 bytes, whose buckets a function gives. It is asked several
/// times for each.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_split_by(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    split_keys: Option<&upsweep_array>,
    split_values: Option<&upsweep_array>,
    offsets: Option<&upsweep_array>,
    bucket: *const upsweep_function,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let arrays = [keys, values, split_keys, split_values, offsets];
        split(stream, call, arrays, AnyBuckets::Function(custom(stream, bucket)?.view()))
    })
}

fn split(
    stream: &Stream,
    call: &Call,
    [keys, values, split_keys, split_values, offsets]: [Option<&upsweep_array>; 5],
    buckets: AnyBuckets,
) -> Result {
    let mut keys = call.pair(["keys", "split_keys"], [keys, split_keys])?;
    let mut values = call.optional_pair(["values", "split_values"], [values, split_values])?;
    let (values, mut offsets) =
        (values.as_mut().map(Pair::views), call.output("offsets", offsets)?);
    Ok(dynamic::split(stream, keys.views(), values, offsets.view_mut(), buckets)?)
}
