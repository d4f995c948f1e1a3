//! Distinct keys on a GPU. The rows' codes are tallied if they are few, and sorted if not. Both ways are
//! queued, and the one that the columns' ranges rule out does nothing. Either way, a scan then numbers the
//! places where a key starts.

use bytemuck::Zeroable;

use super::job::{Contains, Unique, tallied_bits};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Target, embed};
use crate::base::{ElementType, Result, mirrored};
use crate::composed::columns::steps::{DeviceColumn, DeviceTable, OPERANDS, RowKernel, Table};
use crate::primitives::scan::cuda::running_sums;
use crate::primitives::sort::steps::{Moved, sort_words_on_gpu};

macro_rules! kernel {
    ($arguments:ty, $entry:literal, $file:literal) => {{
        static SOURCE: Source = Source::new::<$arguments>(
            $entry,
            embed![$file, "arguments.cuh", "../../columns/cuda/table.cuh"],
        );
        RowKernel::new(&SOURCE)
    }};
}

/// Large blocks, since each has hot bins of its own to choose and to add up.
static TALLY: RowKernel = RowKernel {
    threads: 512,
    shared_bytes: 48 << 10,
    ..kernel!(TallyArguments, c"tally_codes", "tally.cu")
};
static MARK: RowKernel = kernel!(Arguments, c"mark_distinct", "mark.cu");
static DESCRIBE: RowKernel = kernel!(Arguments, c"describe_distinct", "describe.cu");
static INVERT: RowKernel = kernel!(Arguments, c"invert_distinct", "invert.cu");
static CONTAINS: RowKernel = kernel!(ContainsArguments, c"contains", "contains.cu");

/// A scatter beyond the cache reads and writes a sector of memory for each item, which takes three times
/// as long as a sort.
const LEAST_SORTED_BACK_BYTES: usize = 64 << 20;

mirrored! {
    @Pod
    /// `Output` of `arguments.cuh`.
    #[derive(Zeroable)]
    struct DeviceOutput {
        items: Address,
        bytes: u64,
        length: u64,
    }
}

mirrored! {
    struct Tally {
        counts: Address,
        inverted_firsts: Address,
    }

    struct TallyArguments {
        table: DeviceTable,
        tally: Tally,
    }

    struct Arguments {
        tallied: TallyArguments as [],
        ranks: Address,
        outputs: [DeviceOutput; 5] as [keys, firsts, counts, inverse, count],
        sorts_back: u64,
    }

    struct ContainsArguments {
        table: DeviceTable,
        items: DeviceColumn,
        arrays: [Address; 2] as [counts, flags],
        length: DeviceLength,
    }
}

/// Sorts the rows or tallies them, if their codes have up to `bits`. Also gives the length of the tally.
///
/// # Safety
/// The operands are the table's, and the scratch memory is reserved.
unsafe fn sort_or_tally(
    gpu: &mut Gpu,
    (table, operands): (&Table, [Address; OPERANDS]),
    bits: u32,
    keeps_order: bool,
    finds_firsts: bool,
) -> Result<(TallyArguments, usize)> {
    let bits = bits.min(8 * table.code_bytes() as u32);
    let (codes, words) = (1usize << bits, 1usize << (bits + u32::from(finds_firsts)));
    let [counts] = gpu.scratch([words * size_of::<u32>()])?;
    let inverted_firsts =
        if finds_firsts { counts + (codes * size_of::<u32>()) as Address } else { 0 };
    // SAFETY: only codes of up to `bits` are tallied, and the tally has a word for each.
    unsafe {
        let on_device = DeviceTable::sort(gpu, table, operands, keeps_order, Some(bits))?;
        let arguments =
            TallyArguments { table: on_device, tally: Tally { counts, inverted_firsts } };
        gpu.clear(counts, words)?;
        TALLY.launch(gpu, table, table.length.capacity, &arguments)?;
        Ok((arguments, codes))
    }
}

/// # Safety
/// The arrays are the operands of `job`, and the scratch memory is reserved.
pub(super) unsafe fn unique(
    gpu: &mut Gpu,
    job: &Unique,
    operands: [Address; OPERANDS],
    outputs: [Address; 5],
) -> Result<()> {
    let (table, rows) = (&job.table, job.table.length.capacity);
    let outputs = std::array::from_fn(|it| DeviceOutput {
        items: outputs[it],
        bytes: job.outputs[it].bytes as u64,
        length: job.outputs[it].len as u64,
    });
    // SAFETY: there is a rank for each place, and the kernels leave out what an output has no room for.
    unsafe {
        let (tallied, codes) = sort_or_tally(
            gpu,
            (table, operands),
            tallied_bits(rows),
            job.needs_order(),
            job.finds_firsts,
        )?;
        let places = rows.max(codes);
        let [ranks] = gpu.scratch([places * size_of::<u32>()])?;
        let [.., inverse, _] = job.outputs;
        let sorts_back = inverse.len * inverse.bytes >= LEAST_SORTED_BACK_BYTES;
        let arguments = Arguments { tallied, ranks, outputs, sorts_back: sorts_back.into() };
        MARK.launch(gpu, table, places, &arguments)?;
        running_sums(gpu, ElementType::U32, [ranks; 2], tallied.table.places(places))?;
        DESCRIBE.launch(gpu, table, places, &arguments)?;
        if sorts_back {
            let [order, ranks] =
                [tallied.table.order, ranks].map(|it| Moved::in_place(size_of::<u32>(), it));
            sort_words_on_gpu(gpu, order, Some(ranks), tallied.table.sorted_rows())?;
        }
        if inverse.len > 0 { INVERT.launch(gpu, table, rows, &arguments) } else { Ok(()) }
    }
}

/// # Safety
/// The arrays are the operands of `job`, and the scratch memory is reserved.
pub(super) unsafe fn contains(
    gpu: &mut Gpu,
    job: &Contains,
    operands: [Address; OPERANDS],
    [items, flags, stored]: [Address; 3],
) -> Result<()> {
    let bits = tallied_bits(job.table.length.capacity + job.length.capacity);
    // SAFETY: the kernel looks up only items within the keys' range, and writes a flag for each item.
    unsafe {
        let (TallyArguments { table, tally }, _) =
            sort_or_tally(gpu, (&job.table, operands), bits, false, false)?;
        let arguments = ContainsArguments {
            table,
            items: DeviceColumn::new(items, job.table.columns[0]),
            arrays: [tally.counts, flags],
            length: DeviceLength::new(job.length, stored),
        };
        CONTAINS.launch(gpu, &job.table, job.length.capacity, &arguments)
    }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let of_width =
        |bytes| [TALLY, MARK, DESCRIBE, INVERT, CONTAINS].map(|kernel| kernel.spec(target, bytes));
    coverage.pick([4], [4, 8]).into_iter().flat_map(of_width).collect()
}
