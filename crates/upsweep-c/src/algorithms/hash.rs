//! Hash tables.

use std::ffi::c_void;

use upsweep::dynamic::AnyTable;
use upsweep::hash::{self, Lookup};

use crate::array::{Array, upsweep_array};
use crate::call::{on_stream, with_stream};
use crate::handle::{self, Object};
use crate::memory::{answer, item};
use crate::objects::{upsweep_buffer, upsweep_stream};
use crate::options::{GivenOptions, Takes};
use crate::status::*;

/// A hash table on a device, with keys that are integers of 32 or 64 bits. No key or value is
/// reserved. It never changes, so any number of streams may use it at once.
pub struct upsweep_table(AnyTable);

impl Object for upsweep_table {
    const KIND: &str = "table";
}

/// Builds a table that gives each key the value, of 4 or 8 bytes, at its index, and waits. Of equal
/// keys the first wins. `space` is the slots for each distinct key, from 1.05 to 2, or 0 for 1.5.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_table_create(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    space: f64,
    table: Option<&mut *mut upsweep_table>,
) -> upsweep_status {
    handle::create(table, || {
        with_stream(stream, |stream, call| {
            let (keys, values) = (call.input("keys", keys)?, call.input("values", values)?);
            Ok(upsweep_table(AnyTable::new(stream, keys.view(), values.view(), options(space))?))
        })
    })
}

/// Builds a table that gives each distinct key its rank in ascending order, in 32 bits.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_table_create_compacting(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    space: f64,
    table: Option<&mut *mut upsweep_table>,
) -> upsweep_status {
    handle::create(table, || {
        with_stream(stream, |stream, call| {
            let keys = call.input("keys", keys)?;
            Ok(upsweep_table(AnyTable::compacting(stream, keys.view(), options(space))?))
        })
    })
}

/// Builds a table that keeps every one of `values`, of up to 16 bytes, among its contents. It gives
/// each key 64 bits: where its values start in the low half, and their number in the high half.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_table_create_multi(
    stream: *const upsweep_stream,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    space: f64,
    table: Option<&mut *mut upsweep_table>,
) -> upsweep_status {
    handle::create(table, || {
        with_stream(stream, |stream, call| {
            let (keys, values) = (call.input("keys", keys)?, call.input("values", values)?);
            Ok(upsweep_table(AnyTable::multi(stream, keys.view(), values.view(), options(space))?))
        })
    })
}

/// Writes what the table gives each of `keys` to `values`. A key that it lacks gets `*missing`, or
/// zero if that is NULL. `found` is NULL, or gets a byte for each key: 1 if the table has it, else 0.
///
/// Options: `length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_table_lookup(
    stream: *const upsweep_stream,
    table: *const upsweep_table,
    keys: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    missing: *const c_void,
    found: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (table, given) = (handle::get(table)?, options.check(call, &[Takes::Length])?);
        let (keys, mut values) = (call.input("keys", keys)?, call.output("values", values)?);
        let mut found =
            call.optional_output("found", found)?.map(|found| found.of_size(1)).transpose()?;
        let size = table.0.value_bytes();
        // SAFETY: the header says that it is a value of the table's.
        let missing = unsafe { item(missing, size) }.unwrap_or(&[0; 8][..size]);
        let options = Lookup::new(missing).dynamic_length(given.length());
        let options = found.iter_mut().map(Array::bytes_mut).fold(options, Lookup::found);
        Ok(table.0.lookup(stream, keys.view(), values.view_mut(), options)?)
    })
}

/// The number of distinct keys.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_table_len(
    table: *const upsweep_table,
    len: Option<&mut usize>,
) -> upsweep_status {
    answer(len, || Ok(handle::get(table)?.0.len()))
}

/// A new handle to a compacting table's distinct keys in ascending order, or to a multi-value
/// table's values, grouped by ascending key and then in input order. It may outlive the table.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_table_contents(
    table: *const upsweep_table,
    buffer: Option<&mut *mut upsweep_buffer>,
) -> upsweep_status {
    handle::create(buffer, || {
        let table = handle::get(table)?;
        // SAFETY: a lookup does not read them.
        let contents = table.0.contents().and_then(|contents| unsafe { contents.bytes().alias() });
        contents
            .map(upsweep_buffer)
            .ok_or_else(|| Failure::invalid("a basic table", "has no contents"))
    })
}

/// Destroys the table, once the work that uses it has run.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_table_destroy(table: *mut upsweep_table) -> upsweep_status {
    handle::destroy(table)
}

fn options(space: f64) -> hash::Options {
    if space == 0.0 { hash::Options::default() } else { hash::Options::default().space(space) }
}
