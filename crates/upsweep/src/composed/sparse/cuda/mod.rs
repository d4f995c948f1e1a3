//! Sparse matrices on a GPU. Each item of the product is the sum of a row's entries, each times its
//! column's item of `x`.
//!
//! A thread for each row would be idle or overworked as rows differ. So `multiply.cu` gives each
//! warp an equal share of the slots of `slots.rs`, and `join_rows.cu` finishes the rows that cross
//! tiles. Where `x` is read all over, `gather.cu` first copies it as `strips.rs` describes. The
//! shapes and thresholds here were chosen on an H100.

use super::job::Product;
use super::slots::{Measure, Pack, SHARE_SLOTS, TILE_SLOTS};
use super::strips::{NumberSlots, Relink};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{Address, Gpu, KernelSpec, Signals, Source, Target, embed};
use crate::base::{ElementType, Mirrored, Result, mirrored};

macro_rules! sources {
    ($($name:ident: $entry:literal($arguments:ty) in $file:literal;)*) => {$(
        static $name: Source =
            Source::new::<$arguments>($entry, embed![$file, "product.cuh", "slots.cuh"]);
    )*};
}
sources! {
    MEASURE: c"measure"(MeasureArguments) in "measure.cu";
    PACK: c"pack"(PackArguments) in "pack.cu";
    NUMBER_SLOTS: c"number_slots"(Address) in "number_slots.cu";
    RELINK: c"relink"(RelinkArguments) in "relink.cu";
    GATHER: c"gather"(GatherArguments) in "gather.cu";
    MULTIPLY: c"multiply"(ProductArguments) in "multiply.cu";
    JOIN_ROWS: c"join_rows"(ProductArguments) in "join_rows.cu";
}

mirrored! {
    /// Offsets or columns as the caller gave them.
    struct Indices {
        items: Address,
        bytes: usize,
    }

    struct MeasureArguments {
        offsets: Indices,
        outputs: [Address; 2] as [widths, last_fall],
        rows: usize,
    }

    struct PackArguments {
        offsets: Indices,
        columns: Indices,
        arrays: [Address; 6]
            as [values, row_starts, slot_columns, slot_values, first_rows, greatest_column],
        rows: usize,
    }

    struct RelinkArguments {
        arrays: [Address; 4] as [grouped_columns, grouped_slots, slot_columns, strip_columns],
        strip_mask: u64,
    }

    struct GatherArguments {
        arrays: [Address; 4] as [x, starts, columns, copies],
        x_length: usize,
    }

    struct ProductArguments {
        arrays: [Address; 6] as [columns, values, first_rows, x, y, margins],
        tiles: usize,
        factors: [u64; 2] as [alpha_bits, beta_bits],
        signals: Signals,
    }
}

const LANES: usize = 32;
const TILE_SHARES: usize = TILE_SLOTS / SHARE_SLOTS;
/// A warp for each share of a tile.
const THREADS: usize = TILE_SHARES * LANES;
const GATHER_THREADS: usize = 1024;
/// Up to here, waiting for the earlier tiles costs less than a launch of `join_rows.cu`.
const MOST_SELF_JOINED: usize = 256;

/// What a block of `gather.cu` holds of `x`. Wider strips make longer runs of copies for a tile.
pub(super) fn strip_bytes(target: Target) -> usize {
    if target.has_large_shared_memory() { 128 << 10 } else { 64 << 10 }
}

fn spec(source: &'static Source, target: Target, value: ElementType, threads: usize) -> KernelSpec {
    KernelSpec::new(source, target, threads)
        .name("VALUE", value.name())
        .number("SHARE_SLOTS", SHARE_SLOTS)
        .number("TILE_SHARES", TILE_SHARES)
}

fn untyped_spec(source: &'static Source, target: Target) -> KernelSpec {
    spec(source, target, ElementType::U32, THREADS)
}

fn gather_spec(target: Target, value: ElementType, strip_bits: u32) -> KernelSpec {
    spec(&GATHER, target, value, GATHER_THREADS)
        .shared_bytes(value.size() << strip_bits)
        .number("STRIP_COLUMNS", 1 << strip_bits)
}

fn product_specs(target: Target, value: ElementType) -> [KernelSpec; 2] {
    let resident = if value.size() == 4 && target.has_large_shared_memory() { 3 } else { 2 };
    [
        spec(&MULTIPLY, target, value, THREADS)
            .number("RESIDENT_BLOCKS", resident)
            .number("JOINS", 0),
        spec(&JOIN_ROWS, target, value, THREADS),
    ]
}

fn joining_spec(target: Target, value: ElementType) -> KernelSpec {
    spec(&MULTIPLY, target, value, THREADS).number("RESIDENT_BLOCKS", 2).number("JOINS", 1)
}

/// Runs a kernel, if it has work.
///
/// # Safety
/// As for [`Gpu::launch`].
unsafe fn launch(
    gpu: &Gpu,
    spec: KernelSpec,
    blocks: usize,
    arguments: impl Mirrored,
) -> Result<()> {
    if blocks == 0 {
        return Ok(());
    }
    let [kernel] = gpu.kernels([spec])?;
    // SAFETY: this is the kernel that `spec` names, for which the arguments are sound.
    unsafe { gpu.launch(&kernel, blocks as u32, &arguments) }
}

/// # Safety
/// The operands must be the job's. So too for the functions below.
pub(super) unsafe fn measure(gpu: &Gpu, job: &Measure, operands: [Address; 3]) -> Result<()> {
    let [items, outputs @ ..] = operands;
    let offsets = Indices { items, bytes: job.offset_bytes };
    let arguments = MeasureArguments { offsets, outputs, rows: job.rows };
    // SAFETY: the kernel uses no offset as an index.
    unsafe {
        launch(gpu, untyped_spec(&MEASURE, gpu.target), job.rows.div_ceil(THREADS), arguments)
    }
}

pub(super) unsafe fn pack(gpu: &Gpu, job: &Pack, operands: [Address; 8]) -> Result<()> {
    let [offsets, columns, arrays @ ..] = operands;
    let offsets = Indices { items: offsets, bytes: job.offset_bytes };
    let columns = Indices { items: columns, bytes: job.column_bytes };
    let arguments = PackArguments { offsets, columns, arrays, rows: job.rows };
    let spec = spec(&PACK, gpu.target, job.arithmetic, THREADS);
    // SAFETY: the offsets are valid, and the kernel uses no column as an index.
    unsafe { launch(gpu, spec, job.slots / TILE_SLOTS, arguments) }
}

pub(super) unsafe fn number_slots(gpu: &Gpu, job: &NumberSlots, numbers: Address) -> Result<()> {
    // SAFETY: the slots fill whole blocks.
    unsafe { launch(gpu, untyped_spec(&NUMBER_SLOTS, gpu.target), job.0 / THREADS, numbers) }
}

pub(super) unsafe fn relink(gpu: &Gpu, job: &Relink, operands: [Address; 4]) -> Result<()> {
    let arguments = RelinkArguments { arrays: operands, strip_mask: job.strip_mask.into() };
    // SAFETY: the slots fill whole blocks.
    unsafe { launch(gpu, untyped_spec(&RELINK, gpu.target), job.slots / THREADS, arguments) }
}

pub(super) unsafe fn multiply(gpu: &mut Gpu, job: &Product, operands: [Address; 7]) -> Result<()> {
    let [columns, values, first_rows, strip_starts, strip_columns, mut x, y] = operands;
    let tiles = job.slots.div_ceil(TILE_SLOTS);
    if tiles == 0 {
        return Ok(());
    }
    let (multiply, join_rows, slot_words) = if tiles <= MOST_SELF_JOINED {
        let [multiply] = gpu.kernels([joining_spec(gpu.target, job.arithmetic)])?;
        (multiply, None, tiles * job.arithmetic.size() / size_of::<u32>())
    } else {
        let [multiply, join_rows] = gpu.kernels(product_specs(gpu.target, job.arithmetic))?;
        (multiply, Some(join_rows), 0)
    };
    let signals = gpu.signals(slot_words)?;
    let [copies, margins] = gpu.scratch([job.copy_bytes(), 2 * tiles * job.arithmetic.size()])?;

    if let Some(strip_bits) = job.strip_bits {
        let [gather] = gpu.kernels([gather_spec(gpu.target, job.arithmetic, strip_bits)])?;
        let arguments = GatherArguments {
            arrays: [x, strip_starts, strip_columns, copies],
            x_length: job.width,
        };
        // SAFETY: the strips' columns lie in `x`, and there is room for a copy a slot.
        unsafe { gpu.launch(&gather, gather.resident_blocks, &arguments) }?;
        x = copies;
    }
    let arrays = [columns, values, first_rows, x, y, margins];
    let arguments = ProductArguments { arrays, tiles, factors: [job.alpha.0, job.beta.0], signals };
    // SAFETY: the slots' columns lie in `x` and their rows in `y`, and each tile has its margins.
    unsafe {
        gpu.launch(&multiply, tiles as u32, &arguments)?;
        let blocks = tiles.div_ceil(THREADS / LANES) as u32;
        join_rows.map_or(Ok(()), |join_rows| gpu.launch(&join_rows, blocks, &arguments))
    }
}

pub(crate) fn kernels(target: Target, _: Coverage) -> Vec<KernelSpec> {
    use ElementType::*;
    let typed = |value: ElementType| {
        let strip_bits = (strip_bytes(target) / value.size()).ilog2();
        let [multiply, join_rows] = product_specs(target, value);
        let pack = spec(&PACK, target, value, THREADS);
        [
            pack,
            gather_spec(target, value, strip_bits),
            multiply,
            join_rows,
            joining_spec(target, value),
        ]
    };
    let untyped = [&MEASURE, &NUMBER_SLOTS, &RELINK].map(|source| untyped_spec(source, target));
    [U32, U64, F32, F64].into_iter().flat_map(typed).chain(untyped).collect()
}
