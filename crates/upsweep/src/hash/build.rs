//! Building a table. A GPU sorts the pairs by their hashes and then lays the table out in one pass.
//! The CPU splits them into parts that fit its cache, and inserts each part's one by one.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::layout::{Layout, Outcome, Widths};
use super::{Key, Table, Value, cpu, cuda};
use crate::cpu::Cpu;
use crate::cuda::{Address, Gpu};
use crate::runtime::{Job, Operand};
use crate::{Buffer, Element, Error, Result, Stream, View, runs, sort};

pub(super) fn build<K: Key, V: Value>(
    stream: &Stream,
    keys: View<K>,
    values: View<V>,
    space: f64,
    seed: u64,
) -> Result<Table<K, V>> {
    let layout_for = |entries| Layout::new(Widths::of::<K, V>(), seed, entries, space);
    if !stream.device().is_cpu() {
        return match size_of::<K>() {
            4 => build_by_sorting::<u32, K, V>(stream, keys, values, seed, layout_for),
            _ => build_by_sorting::<u64, K, V>(stream, keys, values, seed, layout_for),
        };
    }
    // The CPU learns how many keys are distinct only by inserting them.
    let table = fill(stream, keys, values, layout_for(keys.len()))?;
    let entries = table.len();
    if entries >= keys.len() - keys.len() / 16 {
        return Ok(table);
    }
    drop(table);
    fill(stream, keys, values, layout_for(entries))
}

/// `Hash` is the unsigned type of the keys' width.
fn build_by_sorting<Hash: Element, K: Key, V: Value>(
    stream: &Stream,
    keys: View<K>,
    values: View<V>,
    seed: u64,
    layout_for: impl Fn(usize) -> Layout,
) -> Result<Table<K, V>> {
    let count = keys.len();
    let mut hashes: Buffer<Hash> = stream.for_overwriting(count)?;
    stream.submit(
        HashKeys { widths: Widths::of::<K, V>(), count, seed },
        [Operand::read("keys", keys), Operand::write("hashes", (&mut hashes).into())],
    )?;
    let mut sorted = stream.for_overwriting(count)?;
    let mut sorted_values = stream.for_overwriting(count)?;
    let options = cuda::sort_options(count);
    sort::pairs_into(stream, &hashes, values, &mut sorted, &mut sorted_values, options)?;
    drop(hashes);
    let layout = layout_for(runs::count(stream, (&sorted).into())?);
    fill(stream, (&sorted).into(), (&sorted_values).into(), layout)
}

/// Makes a table of the pairs. For a GPU, `keys` are hashes in ascending order.
fn fill<K, V: Value>(
    stream: &Stream,
    keys: View<impl Pod>,
    values: View<V>,
    mut layout: Layout,
) -> Result<Table<K, V>> {
    loop {
        let filter_lines = if stream.device().is_cpu() { layout.filter_lines() } else { 0 };
        let mut buckets = stream.for_overwriting(layout.bucket_count() + filter_lines)?;
        let mut outcome = [Outcome::default()];
        let operands = [
            Operand::read("keys", keys),
            Operand::read("values", values),
            Operand::write("the table", (&mut buckets).into()),
            Operand::update("the outcome", (&mut outcome).into()),
        ];
        stream.submit(Fill { layout, count: keys.len() }, operands)?;
        let [Outcome { entries, overflows, of_empty }] = outcome;
        if overflows == 0 {
            let (len, of_empty) = (entries as usize, of_empty.get());
            return Ok(Table { buckets, layout, len, of_empty, types: PhantomData });
        }
        // At the latest, a tail with a slot for every key is long enough.
        layout.tail *= 4;
    }
}

struct HashKeys {
    widths: Widths,
    count: usize,
    seed: u64,
}

impl Job<2> for HashKeys {
    const NAME: &str = "hash keys";

    unsafe fn run_on_cpu(&self, _: &mut Cpu, _: [*mut u8; 2]) -> Result<()> {
        Err(Error::not_on_cpu("building a hash table by sorting"))
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 2]) -> Result<()> {
        // SAFETY: both arrays have so many words of this width.
        unsafe { cuda::hash_keys(gpu, self.widths, arrays, self.count, self.seed) }
    }
}

struct Fill {
    layout: Layout,
    count: usize,
}

impl Job<4> for Fill {
    const NAME: &str = "fill a hash table";

    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, operands: [*mut u8; 4]) -> Result<()> {
        let [keys, values, buckets, outcome] = operands;
        // SAFETY: the operands have the layout's widths and sizes.
        unsafe {
            let found = cpu::fill(cpu, self.layout, [keys, values, buckets], self.count)?;
            outcome.cast::<Outcome>().write(found);
        }
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 4]) -> Result<()> {
        // SAFETY: as above, and the pairs are in buffers of their own.
        unsafe { cuda::place(gpu, self.layout, operands, self.count) }
    }
}
