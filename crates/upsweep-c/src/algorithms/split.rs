//! Multisplit.

use bytemuck::Pod;
use upsweep::Stream;
use upsweep::split::{self, Buckets};

use crate::array::{Array, upsweep_array};
use crate::call::{Call, on_stream};
use crate::function::{Function, upsweep_function};
use crate::runtime::stream::upsweep_stream;
use crate::status::*;

/// Writes `keys` to `split_keys` bucket by bucket, each bucket in input order, and likewise the items
/// of `values`, which with `split_values` may be NULL. A key's bucket is its bits from `first_bit` up
/// to `end_bit`, at most 32. `offsets` has one index more than there are buckets, and gets their starts.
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
        let arrays = Arrays::new(call, [keys, values, split_keys, split_values, offsets])?;
        with_word!(arrays.keys, K => arrays.split::<K>(stream, (first_bit..end_bit).into()))
    })
}

/// `upsweep_split` of items whose buckets a function gives. It is asked several times for each.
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
        let arrays = Arrays::new(call, [keys, values, split_keys, split_values, offsets])?;
        let bucket = Function::new(stream, bucket)?;
        with_item!(arrays.keys, K => arrays.split::<K>(stream, (&bucket.bucket::<K>()).into()))
    })
}

struct Arrays {
    keys: Array,
    split_keys: Array,
    /// Before and after.
    values: Option<(Array, Array)>,
    offsets: Array,
}

impl Arrays {
    fn new(
        call: &Call,
        [keys, values, split_keys, split_values, offsets]: [Option<&upsweep_array>; 5],
    ) -> Result<Self> {
        let keys = call.input("keys", keys)?;
        let split_keys = call.output("split_keys", split_keys)?.like(&keys)?;
        let values = if values.is_some() || split_values.is_some() {
            let values = call.input("values", values)?;
            let split_values = call.output("split_values", split_values)?.like(&values)?;
            Some((values, split_values))
        } else {
            None
        };
        Ok(Self { keys, split_keys, values, offsets: call.output("offsets", offsets)? })
    }

    fn split<K: Pod>(self, stream: &Stream, buckets: Buckets<K>) -> Result {
        let Self { keys, mut split_keys, values, mut offsets } = self;
        let (keys, split_keys) = (keys.view::<K>()?, split_keys.view_mut()?);
        Ok(with_index!(offsets, I => match values {
            None => split::keys(stream, keys, split_keys, offsets.view_mut::<I>()?, buckets),
            Some((values, mut split_values)) => with_item!(values, V => {
                let (values, split_values) = (values.view::<V>()?, split_values.view_mut()?);
                let offsets = offsets.view_mut::<I>()?;
                split::pairs(stream, keys, values, split_keys, split_values, offsets, buckets)
            }),
        })?)
    }
}
