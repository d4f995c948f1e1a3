//! Reading `x` without scattered loads, for matrices whose columns have no locality.
//!
//! The columns are cut into strips that fit fast memory. A product first goes strip by strip, and
//! copies to scratch memory the item of `x` that each slot needs. Within a strip the copies are in
//! the slots' order, so the product then reads them as one ascending stream a strip. That moves
//! more bytes, but in whole lines. The arithmetic, and so the result, is the same either way.

use super::slots::{ENDS_ROW, NO_COLUMN, Slots, TILE_SLOTS};
use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::primitives::split;
use crate::runtime::{Backend, Buffer, Job, Operand, Stream};

/// Loads from less of `x` than this hit a cache, however scattered they are.
const CACHED_BYTES: usize = 2 << 20;
/// With fewer entries, the step for the strips costs more than it saves.
const FEWEST_ENTRIES: usize = 1 << 22;
/// The share of slots that need a sector of their own, from which strips are quicker on an H100.
const SCATTERED_PERCENT: usize = 70;
const SECTOR_BYTES: usize = 32;

/// Judges from a sample of tiles whether most loads from `x` would miss the caches.
pub(super) fn is_scattered(stream: &Stream, slots: &Slots, width: usize) -> Result<bool> {
    const SAMPLES: usize = 9;
    let tiles = slots.used / TILE_SLOTS;
    if width * slots.arithmetic.size() < CACHED_BYTES || tiles < SAMPLES {
        return Ok(false);
    }
    let (mut columns, mut votes) = (vec![0; TILE_SLOTS], 0);
    for sample in 0..SAMPLES {
        let start = tiles * (2 * sample + 1) / (2 * SAMPLES) * TILE_SLOTS;
        stream.copy(slots.columns.slice(start..start + TILE_SLOTS)?, &mut columns)?;
        let mut sectors: Vec<usize> = (columns.iter().map(|column| column & !ENDS_ROW))
            .filter(|&column| column != NO_COLUMN)
            .map(|column| column as usize * slots.arithmetic.size() / SECTOR_BYTES)
            .collect();
        sectors.sort_unstable();
        sectors.dedup();
        if 100 * sectors.len() >= SCATTERED_PERCENT * TILE_SLOTS
            && (sectors[sectors.len() - 1] - sectors[0]) * SECTOR_BYTES >= CACHED_BYTES
        {
            votes += 1;
        }
    }
    Ok(2 * votes > SAMPLES)
}

/// Strips read all of `x`, and a copy's place must fit where a column did.
pub(super) fn can_pay(slots: &Slots, entries: usize, width: usize) -> bool {
    entries >= width.max(FEWEST_ENTRIES) && slots.columns.len() <= NO_COLUMN as usize
}

pub(super) struct Strips {
    /// A strip has `2^bits` columns.
    pub bits: u32,
    /// The place of each strip's first copy, and of the one after the last.
    pub starts: Buffer<u32>,
    /// Each copy's column, counted from the start of its strip.
    pub columns: Buffer<u16>,
}

impl Strips {
    /// Turns the columns of `slots` into the places of their copies, and waits.
    pub fn new(stream: &Stream, slots: &mut Slots, width: usize) -> Result<Self> {
        let strip_bytes = match &stream.device().0 {
            Backend::Cpu(_) => cpu::STRIP_BYTES,
            Backend::Cuda(_, target) => cuda::strip_bytes(*target),
        };
        let (bits, len) = ((strip_bytes / slots.arithmetic.size()).ilog2(), slots.columns.len());
        let column_bits = width.next_power_of_two().ilog2().max(bits + 1);
        let mut starts = stream.zeros((1 << (column_bits - bits)) + 1)?;

        let mut numbers = stream.for_overwriting::<u32>(len)?;
        stream.submit(NumberSlots(len), [Operand::write("matrix", (&mut numbers).into())])?;
        let mut grouped_columns = stream.for_overwriting(len)?;
        let mut grouped_slots = stream.for_overwriting(len)?;
        split::pairs(
            stream,
            &slots.columns,
            &numbers,
            &mut grouped_columns,
            &mut grouped_slots,
            &mut starts,
            bits..column_bits,
        )?;
        drop(numbers);

        let mut columns = stream.zeros(len)?;
        let operands = [
            Operand::read("matrix", (&grouped_columns).into()),
            Operand::read("matrix", (&grouped_slots).into()),
            Operand::update("matrix", (&mut slots.columns).into()),
            Operand::update("matrix", (&mut columns).into()),
        ];
        stream.submit(Relink { slots: len, strip_mask: (1 << bits) - 1 }, operands)?;
        stream.synchronize()?;
        Ok(Self { bits, starts, columns })
    }
}

/// Writes the numbers of so many slots.
pub(super) struct NumberSlots(pub usize);

impl Job<1> for NumberSlots {
    const NAME: &str = "number slots";

    fn run_on_cpu(&self, cpu: &mut Cpu, [numbers]: [HostArray; 1]) -> Result<()> {
        cpu::number_slots(cpu, numbers.write());
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [numbers]: [Address; 1]) -> Result<()> {
        // SAFETY: the operand has an item a slot.
        unsafe { cuda::number_slots(gpu, self, numbers) }
    }
}

/// Takes the slots' columns and numbers, grouped by strip, and points each slot at its place there.
/// A slot without a column stays as it is, and its copy is of the strip's first item.
pub(super) struct Relink {
    pub slots: usize,
    pub strip_mask: u32,
}

impl Job<4> for Relink {
    const NAME: &str = "relink slots";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; 4]) -> Result<()> {
        // SAFETY: the grouped slots are the numbers of all slots, split by strip, so each is there once.
        unsafe { cpu::relink(cpu, self, operands) };
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 4]) -> Result<()> {
        // SAFETY: each operand has an item a slot, and the numbers name each slot once.
        unsafe { cuda::relink(gpu, self, operands) }
    }
}
