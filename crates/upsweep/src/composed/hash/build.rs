//! Building a table. A GPU sorts the pairs by their hashes and then lays the table out in one pass.
//! The CPU splits them into parts that fit its cache, and inserts each part's one by one.

use std::fmt;

use super::layout::{Layout, Line, Outcome, Widths};
use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::{Error, Result};
use crate::composed::runs::job::count as count_runs;
use crate::runtime::{AnyBuffer, AnyView, Buffer, Job, Operand, Stream};

/// A table's memory, and what a lookup must know of it.
pub(super) struct Buckets {
    pub lines: Buffer<Line>,
    pub layout: Layout,
    /// The distinct keys.
    pub entries: usize,
    /// The bits of the value whose key's hash is the one that marks empty slots.
    pub of_empty: Option<u64>,
}

impl fmt::Debug for Buckets {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Buckets").field("entries", &self.entries).finish_non_exhaustive()
    }
}

pub(super) fn build(
    stream: &Stream,
    keys: AnyView,
    values: AnyView,
    space: f64,
    seed: u64,
) -> Result<Buckets> {
    let widths = Widths { key: keys.item().size(), value: values.item().size() };
    let layout_for = |entries| Layout::new(widths, seed, entries, space);
    if stream.device().is_cpu() {
        // It learns how many keys are distinct only by inserting them, so it may do so twice.
        let _held = stream.hold(&[keys.to_read("keys"), values.to_read("values")])?;
        return fill_to_fit(stream, keys, values, keys.len(), layout_for);
    }
    let count = keys.len();
    let mut sorted = AnyBuffer::for_overwriting(stream, keys.item(), count)?;
    let mut sorted_values = AnyBuffer::for_overwriting(stream, values.item(), count)?;
    let operands = [
        keys.to_read("keys"),
        values.to_read("values"),
        sorted.view_mut().into_write("the sorted keys"),
        sorted_values.view_mut().into_write("the sorted values"),
    ];
    stream.submit(SortByHash { widths, count, seed }, operands)?;
    let entries = estimate_entries(stream, sorted.view())?;
    fill_to_fit(stream, sorted.view(), sorted_values.view(), entries, layout_for)
}

/// No less than the number of distinct keys. In the order of their hashes, the first keys are a
/// fair sample, and if few of those repeat, counting the rest does not pay.
fn estimate_entries(stream: &Stream, sorted: AnyView) -> Result<usize> {
    const SAMPLE: usize = 1 << 18;
    if sorted.len() > 16 * SAMPLE
        && count_runs(stream, sorted.slice(0..SAMPLE)?)? >= SAMPLE - SAMPLE / 32
    {
        return Ok(sorted.len());
    }
    count_runs(stream, sorted)
}

/// Fills a table for `most_entries`, and a smaller one if that proves too large.
fn fill_to_fit(
    stream: &Stream,
    keys: AnyView,
    values: AnyView,
    most_entries: usize,
    layout_for: impl Fn(usize) -> Layout,
) -> Result<Buckets> {
    let table = fill(stream, keys, values, layout_for(most_entries))?;
    let entries = table.entries;
    if entries >= most_entries - most_entries / 16 {
        return Ok(table);
    }
    drop(table);
    fill(stream, keys, values, layout_for(entries))
}

/// Makes a table of the pairs. For a GPU, they are in the order of their hashes.
fn fill(stream: &Stream, keys: AnyView, values: AnyView, mut layout: Layout) -> Result<Buckets> {
    loop {
        let filter_lines = if stream.device().is_cpu() { layout.filter_lines() } else { 0 };
        let mut lines = stream.for_overwriting(layout.bucket_count() + filter_lines)?;
        let mut outcome = [Outcome::default()];
        let operands = [
            keys.to_read("keys"),
            values.to_read("values"),
            Operand::write("the table", (&mut lines).into()),
            Operand::update("the outcome", (&mut outcome).into()),
        ];
        stream.submit(Insert { layout, count: keys.len() }, operands)?;
        let [Outcome { entries, overflows, of_empty }] = outcome;
        if overflows == 0 {
            return Ok(Buckets {
                lines,
                layout,
                entries: entries as usize,
                of_empty: of_empty.get(),
            });
        }
        // At the latest, a tail with a slot for every key is long enough.
        layout.tail *= 4;
    }
}

struct SortByHash {
    widths: Widths,
    count: usize,
    seed: u64,
}

impl Job<4> for SortByHash {
    const NAME: &str = "sort by hash";

    fn run_on_cpu(&self, _: &mut Cpu, _: [HostArray; 4]) -> Result<()> {
        Err(Error::not_on_cpu("building a hash table by sorting"))
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 4]) -> Result<()> {
        // SAFETY: the arrays have so many words of these widths.
        unsafe { cuda::sort_by_hash(gpu, self.widths, arrays, self.count, self.seed) }
    }
}

struct Insert {
    layout: Layout,
    count: usize,
}

impl Job<4> for Insert {
    const NAME: &str = "fill a hash table";

    fn run_on_cpu(&self, cpu: &mut Cpu, [arrays @ .., outcome]: [HostArray; 4]) -> Result<()> {
        outcome.write::<Outcome>()[0] = cpu::fill(cpu, self.layout, arrays, self.count)?;
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 4]) -> Result<()> {
        // SAFETY: the operands have the layout's widths and sizes, and the pairs are in buffers of their own.
        unsafe { cuda::place(gpu, self.layout, operands, self.count) }
    }
}
