//! Columns on a GPU: measure their ranges, and then sort by each word of the codes, from the lowest.
//!
//! The host cannot know how many words there are. It queues a sort for each that the types could need, and
//! those that the ranges do not need get a length of zero.

use bytemuck::Zeroable;

use super::MOST_COLUMNS;
use super::steps::{Keys, OPERANDS, Table};
use super::strings::Changes;
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::elementwise::Elementwise;
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Target, embed};
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::base::{Mirrored, Result, mirrored};
use crate::primitives::sort::steps::{Moved, sort_words_on_gpu};

static MEASURE: Source =
    Source::new::<DeviceTable>(c"measure_columns", embed!["measure.cu", "table.cuh"]);
static ENCODE: Source =
    Source::new::<EncodeArguments>(c"encode_rows", embed!["encode.cu", "table.cuh"]);
static CHANGES: Source =
    Source::new::<ChangesArguments>(c"string_changes", embed!["string_changes.cu"]);

/// The words of `Findings` of `table.cuh`, and where its lengths are.
const FINDINGS_WORDS: usize = 4 + 2 * MOST_COLUMNS;
const SORT_LENGTH: Address = 0;
const PLACES: Address = 8;
const SORTED_ROWS: Address = 16;

mirrored! {
    @Pod
    /// `Column` of `table.cuh`.
    #[derive(Zeroable)]
    pub(crate) struct DeviceColumn {
        keys: Address,
        bytes: u64,
        map: KeyMap,
    }
}

mirrored! {
    /// `Table` of `table.cuh`.
    pub(crate) struct DeviceTable {
        columns: [DeviceColumn; MOST_COLUMNS],
        column_count: u64,
        pub length: DeviceLength,
        findings: Address,
        words: Address,
        pub order: Address,
    }

    struct EncodeArguments {
        table: DeviceTable,
        word: u32,
        least_sorted_bits: u32,
    }

    struct ChangesArguments {
        arrays: [Address; 4] as [text, offsets, order, changes],
        count: u64,
    }
}

/// A kernel that goes through its indices by `for_each_tile` of `table.cuh`. Its grid does not grow with
/// them, so a launch that finds nothing to do costs little.
#[derive(Clone, Copy)]
pub(crate) struct RowKernel {
    pub source: &'static Source,
    pub threads: usize,
    pub shared_bytes: usize,
}

impl RowKernel {
    const ROWS: usize = 8;

    pub const fn new(source: &'static Source) -> Self {
        Self { source, threads: 256, shared_bytes: 0 }
    }

    pub fn spec(self, target: Target, word_bytes: usize) -> KernelSpec {
        KernelSpec::new(self.source, target.without_gain(), self.threads)
            .shared_bytes(self.shared_bytes)
            .number("ROWS", Self::ROWS)
            .number("WORD_BYTES", word_bytes)
    }

    /// Queues it for up to `capacity` indices.
    ///
    /// # Safety
    /// As for [`Gpu::launch`].
    pub unsafe fn launch(
        self,
        gpu: &Gpu,
        table: &Table,
        capacity: usize,
        arguments: &impl Mirrored,
    ) -> Result<()> {
        let [kernel] = gpu.kernels([self.spec(gpu.target, word_bytes(table))])?;
        let blocks =
            capacity.div_ceil(self.threads * Self::ROWS).clamp(1, kernel.resident_blocks as usize);
        // SAFETY: such a kernel does the same with any grid, so only the arguments matter.
        unsafe { gpu.launch(&kernel, blocks as u32, arguments) }
    }
}

fn word_bytes(table: &Table) -> usize {
    if table.code_bytes() <= 4 { 4 } else { 8 }
}

impl DeviceColumn {
    pub fn new(keys: Address, Keys { bytes, map }: Keys) -> Self {
        Self { keys, bytes: bytes as u64, map }
    }
}

impl DeviceTable {
    /// Sorts the rows in scratch memory. Codes of up to `tallied_bits` are only written, in the rows' order.
    ///
    /// # Safety
    /// The operands are the table's, and the scratch memory is reserved.
    pub unsafe fn sort(
        gpu: &mut Gpu,
        table: &Table,
        operands: [Address; OPERANDS],
        keeps_order: bool,
        tallied_bits: Option<u32>,
    ) -> Result<Self> {
        let (rows, word_count) = (table.length.capacity, table.code_bytes().div_ceil(8));
        let keeps_order = keeps_order || word_count > 1;
        let order_bytes = if keeps_order { rows * size_of::<u32>() } else { 0 };
        let [findings, words, order] =
            gpu.scratch([FINDINGS_WORDS * 8, rows * word_bytes(table), order_bytes])?;
        let column = |number: usize| {
            DeviceColumn::new(operands[number], table.columns[number % table.columns.len()])
        };
        let this = Self {
            columns: std::array::from_fn(column),
            column_count: table.columns.len() as u64,
            length: DeviceLength::new(table.length, operands[MOST_COLUMNS]),
            findings,
            words,
            order: if keeps_order { order } else { 0 },
        };
        let keys = Moved::in_place(word_bytes(table), words);
        let values = keeps_order.then_some(Moved::in_place(size_of::<u32>(), order));
        let least_sorted_bits = tallied_bits.map_or(0, |bits| bits + 1);
        // SAFETY: the words and the order have an item for each row, and the order only ever holds rows.
        unsafe {
            gpu.clear(findings, 2 * FINDINGS_WORDS)?;
            RowKernel::new(&MEASURE).launch(gpu, table, rows, &this)?;
            for word in 0..word_count as u32 {
                RowKernel::new(&ENCODE).launch(
                    gpu,
                    table,
                    rows,
                    &EncodeArguments { table: this, word, least_sorted_bits },
                )?;
                // Types this narrow are tallied whatever their keys.
                if 8 * table.code_bytes() >= least_sorted_bits as usize {
                    sort_words_on_gpu(gpu, keys, values, this.found(SORT_LENGTH, rows))?;
                }
            }
        }
        Ok(this)
    }

    /// The number of rows, or of codes if those are tallied.
    pub fn places(&self, capacity: usize) -> DeviceLength {
        self.found(PLACES, capacity)
    }

    /// The number of rows, or 0 if they are tallied.
    pub fn sorted_rows(&self) -> DeviceLength {
        self.found(SORTED_ROWS, self.length.capacity as usize)
    }

    fn found(&self, length: Address, capacity: usize) -> DeviceLength {
        DeviceLength::new(
            Length { capacity, stored_bytes: size_of::<u64>() },
            self.findings + length,
        )
    }
}

fn changes_kernel(target: Target, offset_bytes: usize) -> Elementwise {
    Elementwise::with_rows(&CHANGES, target, 1, |spec| spec.number("OFFSET_BYTES", offset_bytes))
}

/// # Safety
/// The arrays are the operands of `job`, with an order and offsets that are valid.
pub(super) unsafe fn mark_changes(gpu: &Gpu, job: &Changes, arrays: [Address; 4]) -> Result<()> {
    let count = job.count as u64;
    // SAFETY: the kernel reads only the strings that the offsets describe.
    unsafe {
        changes_kernel(gpu.target, job.offset_bytes).launch(
            gpu,
            count,
            &ChangesArguments { arrays, count },
        )
    }
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let of_width = |bytes| {
        let [measure, encode] =
            [&MEASURE, &ENCODE].map(|source| RowKernel::new(source).spec(target, bytes));
        [measure, encode, changes_kernel(target, bytes).spec]
    };
    coverage.pick([8], [4, 8]).into_iter().flat_map(of_width).collect()
}
