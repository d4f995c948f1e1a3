//! The one untyped table that stands behind all three kinds, and a lookup's job.

use super::build::{Buckets, build};
use super::layout::{Entry, Layout};
use super::{Lookup, Options, cpu, cuda, entries};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::element::Scalar;
use crate::base::error::check_length;
use crate::base::length::Length;
use crate::base::seed::fresh;
use crate::base::{ItemType, Result};
use crate::composed::runs::job::keys_and_offsets;
use crate::parts::chunks::Footprint;
use crate::primitives::map;
use crate::primitives::sort::job::sort_into;
use crate::runtime::{AnyBuffer, AnyView, AnyViewMut, Job, Operand, Stream};

/// A hash table of any of the [three kinds](super), whose keys are integers of 32 or 64 bits.
///
/// ```
/// use upsweep::dynamic::{AnyTable, AnyView, AnyViewMut};
/// use upsweep::hash::{Lookup, Options};
///
/// let (stream, keys) = (upsweep::Device::best().stream()?, AnyView::new(&[30, -10, 30]));
/// let table = AnyTable::compacting(&stream, keys, Options::default())?;
/// let (mut ids, missing) = ([0u32; 3], u32::MAX.to_le_bytes());
/// table.lookup(&stream, keys, AnyViewMut::new(&mut ids), Lookup::new(&missing))?;
/// assert_eq!((ids, table.len()), ([1, 0, 1], 2));
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Debug)]
pub struct AnyTable {
    pub(super) buckets: Buckets,
    pub(super) key: ItemType,
    pub(super) contents: Option<AnyBuffer>,
}

impl AnyTable {
    /// [`Table::new`](super::Table::new). Values have 4 or 8 bytes, and are aligned to their size.
    pub fn new(stream: &Stream, keys: AnyView, values: AnyView, options: Options) -> Result<Self> {
        check_length("values", values.len(), keys.len())?;
        options.check(stream, keys)?;
        if values.item().word("values")?.size() < 4 {
            return Err(values.item().refusal("values", "of 4 or 8 bytes"));
        }
        let buckets = build(stream, keys, values, options.space, fresh())?;
        Ok(Self { buckets, key: keys.item(), contents: None })
    }

    /// [`CompactingTable::new`](super::CompactingTable::new), whose lookups give 32 bits.
    pub fn compacting(stream: &Stream, keys: AnyView, options: Options) -> Result<Self> {
        options.check(stream, keys)?;
        let mut sorted = AnyBuffer::for_overwriting(stream, keys.item(), keys.len())?;
        sort_into(stream, (keys, sorted.view_mut()), None, Default::default())?;
        let (keys, _) = keys_and_offsets(stream, sorted.view())?;
        drop(sorted);
        let mut ids = stream.for_overwriting::<u32>(keys.view().len())?;
        map::iota(stream, &mut ids, 0)?;
        let table = Self::new(stream, keys.view(), AnyView::new(&ids), options)?;
        Ok(Self { contents: Some(keys), ..table })
    }

    /// [`MultiTable::new`](super::MultiTable::new), whose lookups give the 64 bits of a
    /// [`Span`](super::Span).
    pub fn multi(
        stream: &Stream,
        keys: AnyView,
        values: AnyView,
        options: Options,
    ) -> Result<Self> {
        check_length("values", values.len(), keys.len())?;
        options.check(stream, keys)?;
        let mut sorted = AnyBuffer::for_overwriting(stream, keys.item(), keys.len())?;
        let mut grouped = AnyBuffer::for_overwriting(stream, values.item(), keys.len())?;
        let values = Some((values, grouped.view_mut()));
        sort_into(stream, (keys, sorted.view_mut()), values, Default::default())?;
        let (keys, offsets) = keys_and_offsets(stream, sorted.view())?;
        drop(sorted);
        let spans = entries::spans(stream, offsets)?;
        let table = Self::new(stream, keys.view(), AnyView::new(&spans), options)?;
        Ok(Self { contents: Some(grouped), ..table })
    }

    /// The number of distinct keys.
    pub fn len(&self) -> usize {
        self.buckets.entries
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The size of what a lookup gives for each key: 4 or 8.
    pub fn value_bytes(&self) -> usize {
        self.buckets.layout.widths.value
    }

    /// A compacting table's [keys](super::CompactingTable::keys), or a multi-value table's
    /// [values](super::MultiTable::values).
    pub fn contents(&self) -> Option<AnyView<'_>> {
        self.contents.as_ref().map(AnyBuffer::view)
    }

    /// [`Table::lookup`](super::Table::lookup), into any type with the layout of the table's values.
    pub fn lookup(
        &self,
        stream: &Stream,
        keys: AnyView,
        mut values: AnyViewMut,
        mut options: Lookup<&[u8]>,
    ) -> Result<()> {
        let Buckets { ref lines, layout, of_empty, .. } = self.buckets;
        keys.item().like("keys", "the table's", self.key)?;
        if values.item().word("values")?.size() != layout.widths.value {
            return Err(values
                .item()
                .refusal("values", &format!("of {} bits", 8 * layout.widths.value)));
        }
        check_length("values", values.len(), keys.len())?;
        check_length(
            "found",
            options.found.as_ref().map_or(keys.len(), |it| it.len()),
            keys.len(),
        )?;
        let (length, stored) = options.length.resolve(keys.len())?;
        let missing = Scalar::from_bytes(values.item().value("missing", options.missing)?).0;
        let footprint = Footprint::of(keys.len()).input(keys).output(&values);
        let footprint = footprint.scratch(options.found.as_ref().map_or(0, |found| found.len()));
        if let Some(chunks) = footprint.split(stream, options.length, None)? {
            return chunks.for_each(stream, &[keys], &mut |range, own| {
                let found = options
                    .found
                    .as_mut()
                    .map(|found| found.slice_mut(range.clone()))
                    .transpose()?;
                self.lookup(
                    stream,
                    own[0],
                    values.part(range)?,
                    Lookup { found, ..Lookup::new(options.missing) },
                )
            });
        }
        let operands = [
            Operand::read("the table", lines.into()),
            keys.to_read("keys"),
            values.into_write_up_to("values", length),
            options
                .found
                .map_or(Operand::ABSENT, |found| Operand::write_up_to("found", found, length)),
            stored,
        ];
        let query = Query { layout, missing, of_empty: Entry::new(of_empty) };
        stream.submit(LookUp { query, length }, operands)
    }
}

/// A lookup without its types and arrays.
#[derive(Clone, Copy)]
pub(super) struct Query {
    pub layout: Layout,
    pub missing: u64,
    pub of_empty: Entry,
}

struct LookUp {
    query: Query,
    length: Length,
}

impl Job<5> for LookUp {
    const NAME: &str = "lookup";

    fn run_on_cpu(&self, cpu: &mut Cpu, [arrays @ .., stored]: [HostArray; 5]) -> Result<()> {
        cpu::look_up(cpu, self.query, arrays, self.length.read(stored.read()));
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 5]) -> Result<()> {
        let [arrays @ .., stored] = operands;
        // SAFETY: the table is whole, and the other arrays have its widths and at least this length.
        unsafe { cuda::look_up(gpu, self.query, arrays, DeviceLength::new(self.length, stored)) }
    }
}
