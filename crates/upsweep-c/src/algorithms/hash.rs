//! Hash tables.

use std::ffi::c_void;

use bytemuck::Pod;
use upsweep::hash::{self, CompactingTable, Key, Lookup, MultiTable, Span, Table, Value};
use upsweep::{Buffer, Stream, View};

use crate::array::Array;
use crate::array::upsweep_array;
use crate::call::on_stream;
use crate::call::with_stream;
use crate::handle::{self, Object};
use crate::memory::{answer, item};
use crate::options::{GivenOptions, Takes, set_length};
use crate::runtime::buffer::upsweep_buffer;
use crate::runtime::stream::upsweep_stream;
use crate::status::*;
use crate::types::Type;

/// A hash table on a device, with keys that are integers of 32 or 64 bits. No key or value is
/// reserved. It never changes, so any number of streams may use it at once.
pub struct upsweep_table {
    key: Type,
    table: Box<dyn AnyTable>,
}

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
            let table: Box<dyn AnyTable> = with_index!(keys, K => with_wide_word!(values, V => {
                Box::new(Table::new(stream, keys.view::<K>()?, values.view::<V>()?, options(space))?)
            }));
            Ok(upsweep_table { key: keys.item, table })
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
            let table: Box<dyn AnyTable> = with_wide_integer!(keys, K => {
                Box::new(CompactingTable::new(stream, keys.view::<K>()?, options(space))?)
            });
            Ok(upsweep_table { key: keys.item, table })
        })
    })
}

/// Builds a table that keeps every one of `values`, which are items, among its contents. It gives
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
            let table: Box<dyn AnyTable> = with_wide_integer!(keys, K => with_item!(values, V => {
                let (keys, values) = (keys.view::<K>()?, values.view::<V>()?);
                Box::new(MultiTable::new(stream, keys, values, options(space))?)
            }));
            Ok(upsweep_table { key: keys.item, table })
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
        let (table, length) = (handle::get(table)?, options.check(call, &[Takes::Length])?.length);
        let keys = call.input("keys", keys)?.of_type(table.key, "the table's")?;
        let found =
            call.optional_output("found", found)?.map(|found| found.of_size(1)).transpose()?;
        table.table.look_up(
            stream,
            Query { keys, values: call.output("values", values)?, missing, found, length },
        )
    })
}

/// The number of distinct keys.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_table_len(
    table: *const upsweep_table,
    len: Option<&mut usize>,
) -> upsweep_status {
    answer(len, || Ok(handle::get(table)?.table.len()))
}

/// A new handle to a compacting table's distinct keys in ascending order, or to a multi-value
/// table's values, grouped by ascending key and then in input order. It may outlive the table.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_table_contents(
    table: *const upsweep_table,
    buffer: Option<&mut *mut upsweep_buffer>,
) -> upsweep_status {
    handle::create(buffer, || {
        let contents = handle::get(table)?.table.contents();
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

/// The arguments of a lookup.
struct Query {
    keys: Array,
    values: Array,
    /// Null, or of the values' size.
    missing: *const c_void,
    found: Option<Array>,
    length: Option<Array>,
}

impl Query {
    fn run<K: Key, V: Value>(
        self,
        lookup: impl for<'a> FnOnce(
            View<'a, K>,
            upsweep::ViewMut<'a, V>,
            Lookup<'a, V>,
        ) -> upsweep::Result<()>,
    ) -> Result {
        let Self { keys, values, missing, mut found, length } = self;
        let mut values = values.of_size(size_of::<V>())?;
        // SAFETY: the values have this size.
        let missing = unsafe { item(missing) }.unwrap_or(V::zeroed());
        let mut options = set_length!(Lookup::new(missing), length, length);
        if let Some(found) = &mut found {
            options = options.found(found.view_mut::<u8>()?);
        }
        Ok(lookup(keys.view()?, values.view_mut()?, options)?)
    }
}

trait AnyTable: Send + Sync {
    fn look_up(&self, stream: &Stream, query: Query) -> Result;
    fn len(&self) -> usize;
    fn contents(&self) -> Option<Buffer<u8>>;
}

impl<K: Key, V: Value + Send + Sync> AnyTable for Table<K, V> {
    fn look_up(&self, stream: &Stream, query: Query) -> Result {
        query.run::<K, V>(|keys, values, options| self.lookup(stream, keys, values, options))
    }

    fn len(&self) -> usize {
        self.len()
    }

    fn contents(&self) -> Option<Buffer<u8>> {
        None
    }
}

impl<K: Key> AnyTable for CompactingTable<K> {
    fn look_up(&self, stream: &Stream, query: Query) -> Result {
        query.run::<K, u32>(|keys, ids, options| self.lookup(stream, keys, ids, options))
    }

    fn len(&self) -> usize {
        self.len()
    }

    fn contents(&self) -> Option<Buffer<u8>> {
        // SAFETY: a lookup does not read them.
        unsafe { self.keys().share() }
    }
}

impl<K: Key, V: Pod + Send + Sync> AnyTable for MultiTable<K, V> {
    fn look_up(&self, stream: &Stream, query: Query) -> Result {
        query.run::<K, Span>(|keys, spans, options| self.lookup(stream, keys, spans, options))
    }

    fn len(&self) -> usize {
        self.len()
    }

    fn contents(&self) -> Option<Buffer<u8>> {
        // SAFETY: a lookup does not read them.
        unsafe { self.values().share() }
    }
}
