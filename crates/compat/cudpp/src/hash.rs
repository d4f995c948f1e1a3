//! The hash tables. They share `libcudpp`'s handles and kernels, so they live here, and
//! `cudpp_hash.c` gives them their public names in `libcudpp_hash`.

use upsweep::hash::{self, CompactingTable, MultiTable, Span};
use upsweep::{View, ViewMut};
use upsweep_compat::{Arrays, Failure, Handles, Result, Tied};

use crate::instance::Runner;
use crate::status::{INVALID_HANDLE, Status, required, status_of};
use crate::types::{Handle, In, NO_HANDLE, Out};

const KEY_NOT_FOUND: u32 = u32::MAX;

pub static TABLES: Handles<Table> = Handles::none();

/// `CUDPPHashTableConfig`.
#[repr(C)]
struct Configuration {
    kind: u32,
    _most_keys: u32,
    space_usage: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Basic,
    Compacting,
    Multivalue,
}

pub struct Table {
    pub runner: Runner,
    kind: Kind,
    options: hash::Options,
    /// What the last insert built.
    contents: Option<Tied<Contents>>,
}

enum Contents {
    Basic(hash::Table<u32, u32>),
    Compacting(CompactingTable<u32>),
    Multivalue(MultiTable<u32, u32>),
}

impl Table {
    /// # Safety
    /// As for [`Arrays::new`].
    unsafe fn insert(&mut self, keys: In, values: In, len: usize) -> Result {
        self.clear();
        // SAFETY: only `keys` and `values` are taken from it, with the `len` that they have.
        let arrays = unsafe { self.runner.near(&[keys]) }?;
        let (stream, options) = (arrays.stream, self.options);
        let (keys, values) = (arrays.input::<u32>(keys, len)?, || arrays.input::<u32>(values, len));
        let contents = match self.kind {
            _ if len == 0 => return Ok(()),
            Kind::Basic => Contents::Basic(hash::Table::new(stream, &keys, &values()?, options)?),
            Kind::Compacting => Contents::Compacting(CompactingTable::new(stream, &keys, options)?),
            Kind::Multivalue => {
                Contents::Multivalue(MultiTable::new(stream, &keys, &values()?, options)?)
            }
        };
        self.contents = Some(Tied::new(stream.device(), contents));
        Ok(())
    }

    /// # Safety
    /// As for [`Arrays::new`].
    unsafe fn retrieve(&mut self, keys: In, output: Out, len: usize) -> Result {
        let (words, missing) = match self.kind {
            Kind::Multivalue => (len.saturating_mul(2), 0),
            _ => (len, KEY_NOT_FOUND),
        };
        // SAFETY: only `keys` and `output` are taken from it, with a result's words for each key.
        let arrays = unsafe {
            match &self.contents {
                Some(contents) => self.runner.beside(contents, &[output, keys]),
                None => self.runner.near(&[output, keys]),
            }
        }?;
        let (stream, mut found) = (arrays.stream, arrays.output::<u32>(output, words)?);
        let keys = arrays.input::<u32>(keys, len)?;
        Ok(match self.contents.as_deref() {
            None => stream.fill(&mut found, missing),
            Some(Contents::Basic(table)) => table.lookup(stream, &keys, &mut found, missing),
            Some(Contents::Compacting(table)) => table.lookup(stream, &keys, &mut found, missing),
            Some(Contents::Multivalue(table)) => {
                return look_up_spans(&arrays, table, View::from(&keys), (&mut found).into());
            }
        }?)
    }

    /// The values array of a multivalue table.
    fn values(&self) -> Result<Option<View<'_, u32>>> {
        if self.kind != Kind::Multivalue {
            return Err(Failure::Argument("only a multivalue table has a values array"));
        }
        let Some(contents) = &self.contents else { return Ok(None) };
        match (contents.live_device(), &**contents) {
            (Some(_), Contents::Multivalue(table)) => Ok(Some(table.values())),
            _ => Err(INVALID_HANDLE),
        }
    }

    fn clear(&mut self) {
        let contents = self.contents.take();
        // The caller's kernels may still be reading the values array, unknown to Upsweep.
        if let Some(device) = contents.as_ref().and_then(Tied::live_device)
            && self.kind == Kind::Multivalue
        {
            // A failure means a broken context, which every later call reports.
            let _ = device.synchronize();
        }
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.clear();
    }
}

fn look_up_spans(
    arrays: &Arrays,
    table: &MultiTable<u32, u32>,
    keys: View<u32>,
    words: ViewMut<u32>,
) -> Result {
    let stream = arrays.stream;
    if words.as_view().cast::<Span>().is_ok() {
        return Ok(table.lookup(stream, keys, words.cast()?, Span::EMPTY)?);
    }
    // A span is aligned to eight bytes, which a caller's pairs of words need not be.
    let mut spans = stream.zeros::<Span>(keys.len())?;
    table.lookup(stream, keys, &mut spans, Span::EMPTY)?;
    Ok(stream.copy(View::from(&spans).cast()?, words)?)
}

fn with_table(handle: Handle, body: impl FnOnce(&mut Table) -> Result) -> Status {
    status_of(|| TABLES.with(handle, body).unwrap_or(Err(INVALID_HANDLE)))
}

#[unsafe(no_mangle)]
extern "C" fn upsweep_cudppHashTable(
    instance: Handle,
    table: Option<&mut Handle>,
    config: Option<&Configuration>,
) -> Status {
    status_of(|| {
        let (table, config) = (required(table)?, required(config)?);
        *table = NO_HANDLE;
        let runner = Runner::of(instance)?;
        let kinds = [Kind::Basic, Kind::Compacting, Kind::Multivalue];
        let kind =
            *kinds.get(config.kind as usize).ok_or(Failure::Argument("unknown table type"))?;
        let options = match f64::from(config.space_usage) {
            space if space.is_nan() => hash::Options::default(),
            space => hash::Options::default().space(space.clamp(1.05, 2.0)),
        };
        *table = TABLES.insert(Table { runner, kind, options, contents: None });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn upsweep_cudppDestroyHashTable(_instance: Handle, table: Handle) -> Status {
    status_of(|| TABLES.remove(table).then_some(()).ok_or(INVALID_HANDLE))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upsweep_cudppHashInsert(
    table: Handle,
    keys: In,
    values: In,
    len: usize,
) -> Status {
    // SAFETY: `cudpp_hash.h` asks for `len` keys, and for as many values if they are read.
    with_table(table, |table| unsafe { table.insert(keys, values, len) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upsweep_cudppHashRetrieve(
    table: Handle,
    keys: In,
    values: Out,
    len: usize,
) -> Status {
    // SAFETY: `cudpp_hash.h` asks for `len` keys, and an output with a result for each.
    with_table(table, |table| unsafe { table.retrieve(keys, values, len) })
}

#[unsafe(no_mangle)]
extern "C" fn upsweep_cudppMultivalueHashGetValuesSize(
    table: Handle,
    size: Option<&mut u32>,
) -> Status {
    with_table(table, |table| {
        *required(size)? = table.values()?.map_or(0, |values| values.len() as u32);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn upsweep_cudppMultivalueHashGetAllValues(
    table: Handle,
    address: Option<&mut usize>,
) -> Status {
    with_table(table, |table| {
        *required(address)? = table.values()?.map_or(0, |values| values.raw_address() as usize);
        Ok(())
    })
}
