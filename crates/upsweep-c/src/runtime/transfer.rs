//! Copies and fills.

use std::ffi::c_void;

use upsweep::Pitched;

use crate::array::{Array, upsweep_array};
use crate::call::{Call, on_stream};
use crate::memory::{item, required};
use crate::objects::upsweep_stream;
use crate::options::upsweep_rows;
use crate::status::*;

/// The two sides of a copy.
pub(super) struct Sides {
    pub source: Array,
    pub destination: Array,
    /// Those of the source and of the destination, in bytes.
    pub rows: Option<[Pitched; 2]>,
}

impl Sides {
    pub fn new(
        call: &Call,
        [source, destination]: [Option<&upsweep_array>; 2],
        [source_rows, destination_rows]: [Option<&upsweep_rows>; 2],
    ) -> Result<Self> {
        let source = call.input("source", source)?;
        let destination = call.output("destination", destination)?.like(&source)?;
        if source_rows.is_none() && destination_rows.is_none() {
            if source.len != destination.len {
                let problem =
                    format!("has length {}, but must have length {}", destination.len, source.len);
                return Err(Failure::invalid("destination", problem));
            }
            return Ok(Self { source, destination, rows: None });
        }
        let from = required("source_rows", source_rows)?.scaled(source.item.size())?;
        let to = required("destination_rows", destination_rows)?.scaled(source.item.size())?;
        Ok(Self { source, destination, rows: Some([from, to]) })
    }
}

/// Copies between arrays of one type and length, in host memory or on any devices.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_copy(
    stream: *const upsweep_stream,
    source: Option<&upsweep_array>,
    destination: Option<&upsweep_array>,
) -> upsweep_status {
    upsweep_copy_2d(stream, source, None, destination, None)
}

/// Copies between 2-D arrays of one width and height, and leaves the padding as it is.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_copy_2d(
    stream: *const upsweep_stream,
    source: Option<&upsweep_array>,
    source_rows: Option<&upsweep_rows>,
    destination: Option<&upsweep_array>,
    destination_rows: Option<&upsweep_rows>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let mut sides = Sides::new(call, [source, destination], [source_rows, destination_rows])?;
        let (source, destination) = (sides.source.bytes(), sides.destination.bytes_mut());
        Ok(match sides.rows {
            None => stream.copy(source, destination),
            Some([from, to]) => stream.copy_2d(source, from, destination, to),
        }?)
    })
}

/// Sets every one of `items` to `*value`, or with `rows` every one that is not padding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_fill(
    stream: *const upsweep_stream,
    items: Option<&upsweep_array>,
    rows: Option<&upsweep_rows>,
    value: *const c_void,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let mut items = call.output("items", items)?;
        // SAFETY: `value` is one of the items.
        let value = required("value", unsafe { item(value, items.item.size()) })?;
        let rows = rows.map(|rows| rows.scaled(1)).transpose()?;
        Ok(upsweep::dynamic::fill(stream, items.view_mut(), rows, value)?)
    })
}
