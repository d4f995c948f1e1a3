//! Hash tables that are built in bulk and queried in bulk.
//!
//! ```
//! use upsweep::Device;
//! use upsweep::hash::{Options, Table};
//!
//! let stream = Device::best().stream()?;
//! let prices = Table::new(&stream, &[17u32, 4, 17], &[1.5f32, 0.25, 9.0], Options::default())?;
//!
//! let mut basket = [0.0; 3];
//! prices.lookup(&stream, &[4, 5, 17], &mut basket, -1.0)?;
//! assert_eq!(basket, [0.25, -1.0, 1.5]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! | Table | A key's value |
//! |---|---|
//! | [`Table`] | The first that came with it |
//! | [`CompactingTable`] | Its rank among the distinct keys |
//! | [`MultiTable`] | Where all that came with it lie |
//!
//! No key or value is reserved, and results are the same on every device. A build takes up to
//! [`MOST_KEYS`] keys and waits, so it cannot be captured; a lookup can. A table belongs to its
//! stream's device, and any stream of that device may use it.

mod build;
mod cpu;
pub(crate) mod cuda;
mod entries;
pub(crate) mod job;
mod layout;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable, bytes_of};

use self::job::AnyTable;
use self::layout::Line;
use crate::base::{Element, Error, Result};
use crate::parts::options::{LengthSource, length_option};
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

pub(crate) use self::entries::span_kernel;

/// The most keys that a build takes, repeats included. A table numbers its slots in 32 bits.
pub const MOST_KEYS: usize = 2_000_000_000;

mod sealed {
    pub trait Sealed {}
}

/// A type of keys: `u32`, `i32`, `u64` or `i64`.
pub trait Key: Element + Value {}

/// A type of a [`Table`]'s values: a [`Key`] type, `f32`, `f64` or [`Span`].
pub trait Value: Pod + sealed::Sealed {}

macro_rules! implement {
    ($trait:path: $($type:ty)*) => { $(impl $trait for $type {})* };
}
implement!(Key: u32 i32 u64 i64);
implement!(Value: u32 i32 u64 i64 f32 f64 Span);
implement!(sealed::Sealed: u32 i32 u64 i64 f32 f64 Span);

/// Where a key's values lie in [`MultiTable::values`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Span {
    /// The index of the first.
    pub start: u32,
    /// Their number.
    pub count: u32,
}

impl Span {
    /// No values, which no key of a table has.
    pub const EMPTY: Self = Self { start: 0, count: 0 };

    /// The values' indices.
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.count as usize
    }
}

/// How to build a table.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    space: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { space: 1.5 }
    }
}

impl Options {
    /// Sets the slots for each distinct key, from 1.05 to 2; the default is 1.5. Fewer take less
    /// memory, and below about 1.2 make lookups slower.
    ///
    /// ```
    /// # use upsweep::{hash::{Options, Table}};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let keys: Vec<u32> = (0..100_000).collect();
    /// let table = Table::new(&stream, &keys, &keys, Options::default().space(1.25))?;
    /// assert!(!table.is_empty() && table.bytes() / table.len() == 10);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn space(self, slots_per_key: f64) -> Self {
        Self { space: slots_per_key }
    }

    /// Refuses a build before it has spent any time.
    fn check(self, stream: &Stream, keys: AnyView) -> Result<()> {
        keys.item().index("keys")?;
        stream.refuse_capture("building a hash table")?;
        if !(1.05..=2.0).contains(&self.space) {
            let problem = format!("is {} slots a key, but must be from 1.05 to 2", self.space);
            return Err(Error::invalid("space", problem));
        }
        if keys.len() > MOST_KEYS {
            let problem = format!("has {} items; the most is {MOST_KEYS}", keys.len());
            return Err(Error::invalid("keys", problem));
        }
        Ok(())
    }
}

/// How to look keys up. A bare value stands for [`Lookup::new`] of it.
#[derive(Debug)]
pub struct Lookup<'a, V> {
    missing: V,
    found: Option<ViewMut<'a, u8>>,
    length: LengthSource<'a>,
}

impl<'a, V> Lookup<'a, V> {
    /// A key that the table lacks gets the value `missing`.
    pub fn new(missing: V) -> Self {
        Self { missing, found: None, length: LengthSource::default() }
    }

    /// Also writes a flag for each key: 1 if the table has it, and 0 if not. That tells a miss from
    /// any stored value.
    pub fn found(self, flags: impl Into<ViewMut<'a, u8>>) -> Self {
        Self { found: Some(flags.into()), ..self }
    }

    length_option!("keys");
}

impl<V: Value> From<V> for Lookup<'_, V> {
    fn from(missing: V) -> Self {
        Self::new(missing)
    }
}

/// A table from keys to values.
#[derive(Debug)]
pub struct Table<K, V>(AnyTable, PhantomData<(K, V)>);

impl<K: Key, V: Value> Table<K, V> {
    /// Builds a table that gives each key the value at its index. Of equal keys, the first wins.
    pub fn new<'a>(
        stream: &Stream,
        keys: impl Into<View<'a, K>>,
        values: impl Into<View<'a, V>>,
        options: Options,
    ) -> Result<Self> {
        AnyTable::new(stream, AnyView::new(keys), AnyView::new(values), options).map(Self::of)
    }

    fn of(table: AnyTable) -> Self {
        Self(table, PhantomData)
    }

    /// The number of distinct keys.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The memory that the slots take. On the CPU, a filter for misses takes a sixteenth more.
    pub fn bytes(&self) -> usize {
        self.0.buckets.layout.bucket_count() * size_of::<Line>()
    }

    /// Writes the value of each of `keys` to `values`, which has the same length. A bare value as
    /// `options` is what a missing key gets.
    ///
    /// ```
    /// use upsweep::Device;
    /// use upsweep::hash::{Lookup, Options, Table};
    ///
    /// let stream = Device::best().stream()?;
    /// let table = Table::new(&stream, &[-1i64, 8], &[0u32, 5], Options::default())?;
    /// let (mut values, mut found) = ([9; 3], [9; 3]);
    /// table.lookup(&stream, &[8, 7, -1], &mut values, Lookup::new(0).found(&mut found))?;
    /// assert_eq!((values, found), ([5, 0, 0], [1, 0, 1]));
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn lookup<'a>(
        &self,
        stream: &Stream,
        keys: impl Into<View<'a, K>>,
        values: impl Into<ViewMut<'a, V>>,
        options: impl Into<Lookup<'a, V>>,
    ) -> Result<()> {
        let Lookup { missing, found, length } = options.into();
        let options = Lookup { missing: bytes_of(&missing), found, length };
        self.0.lookup(stream, AnyView::new(keys), AnyViewMut::new(values), options)
    }

    /// Those of a compacting or multi-value table, which has them as items of type `T`.
    fn contents<T: Pod>(&self) -> View<'_, T> {
        let contents = self.0.contents().and_then(|contents| contents.bytes().cast().ok());
        contents.expect("the table was built with them")
    }
}

/// A table from distinct keys to dense ids, which are their ranks in ascending order.
///
/// ```
/// use upsweep::Device;
/// use upsweep::hash::{CompactingTable, Options};
///
/// let stream = Device::best().stream()?;
/// let table = CompactingTable::new(&stream, &[30, -10, 30, 20], Options::default())?;
/// assert_eq!(table.keys().to_vec()?, [-10, 20, 30]);
/// assert!(table.len() == 3 && !table.is_empty());
///
/// let mut ids = [0; 3];
/// table.lookup(&stream, &[30, 0, -10], &mut ids, u32::MAX)?;
/// assert_eq!(ids, [2, u32::MAX, 0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Debug)]
pub struct CompactingTable<K: Key> {
    ids: Table<K, u32>,
}

impl<K: Key> CompactingTable<K> {
    /// Builds a table of the distinct ones among `keys`.
    pub fn new<'a>(
        stream: &Stream,
        keys: impl Into<View<'a, K>>,
        options: Options,
    ) -> Result<Self> {
        Ok(Self { ids: Table::of(AnyTable::compacting(stream, AnyView::new(keys), options)?) })
    }

    /// The distinct keys in ascending order, so that an id is its key's index.
    pub fn keys(&self) -> View<'_, K> {
        self.ids.contents()
    }

    /// The number of distinct keys.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// [`Table::lookup`] of each key's id.
    pub fn lookup<'a>(
        &self,
        stream: &Stream,
        keys: impl Into<View<'a, K>>,
        ids: impl Into<ViewMut<'a, u32>>,
        options: impl Into<Lookup<'a, u32>>,
    ) -> Result<()> {
        self.ids.lookup(stream, keys, ids, options)
    }
}

/// A table from keys to all their values, which are any plain type of 1 to 16 bytes.
///
/// ```
/// use upsweep::Device;
/// use upsweep::hash::{MultiTable, Options, Span};
///
/// let stream = Device::best().stream()?;
/// let table = MultiTable::new(&stream, &[7u32, 2, 7, 7], b"abcd", Options::default())?;
/// let values = table.values().to_vec()?;
/// assert!(table.len() == 2 && !table.is_empty());
///
/// let mut spans = [Span::EMPTY; 2];
/// table.lookup(&stream, &[7, 3], &mut spans, Span::EMPTY)?;
/// assert_eq!(&values[spans[0].range()], b"acd");
/// assert_eq!(spans[1].count, 0);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Debug)]
pub struct MultiTable<K, V: Pod> {
    spans: Table<K, Span>,
    values: PhantomData<V>,
}

impl<K: Key, V: Pod> MultiTable<K, V> {
    /// Builds a table that keeps every pair.
    pub fn new<'a>(
        stream: &Stream,
        keys: impl Into<View<'a, K>>,
        values: impl Into<View<'a, V>>,
        options: Options,
    ) -> Result<Self> {
        let table = AnyTable::multi(stream, AnyView::new(keys), AnyView::new(values), options)?;
        Ok(Self { spans: Table::of(table), values: PhantomData })
    }

    /// Every value, grouped by ascending key, and each key's in the order of the input.
    pub fn values(&self) -> View<'_, V> {
        self.spans.contents()
    }

    /// The number of distinct keys.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// [`Table::lookup`] of where each key's values lie.
    pub fn lookup<'a>(
        &self,
        stream: &Stream,
        keys: impl Into<View<'a, K>>,
        spans: impl Into<ViewMut<'a, Span>>,
        options: impl Into<Lookup<'a, Span>>,
    ) -> Result<()> {
        self.spans.lookup(stream, keys, spans, options)
    }
}
