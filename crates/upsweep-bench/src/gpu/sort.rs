//! Ascending radix sorts, against CUB's `DeviceRadixSort`. Neither side is told the keys' shape,
//! and every sample starts from a fresh copy of the input.

use anyhow::Result;
use upsweep::sort::{self, Order};
use upsweep::{Buffer, Element, Index};

use super::Gpu;
use super::cub::Operands;
use super::harness::Pattern::{self, *};
use crate::case::{Case, Race, Target, length_name};
use crate::timing::median;

pub fn cases() -> Vec<Case<Gpu>> {
    const REGULAR: Target = Target::ratio(1.9, 4.0);
    let case =
        |name, log2: u32, pattern, target, race: fn(&Gpu, Pattern, usize) -> Result<Race>| {
            let length = 1 << log2;
            let name = format!("{name} {}", length_name(length));
            Case::race(name, target, move |gpu| race(gpu, pattern, length))
        };
    vec![
        case("sort u32", 28, Uniform, Target::ratio(1.95, 2.4), keys::<u32>),
        case("sort u64", 28, Uniform, Target::ratio(2.7, 3.3), keys::<u64>),
        case("sort u16", 28, Uniform, Target::None, keys::<u16>),
        case("sort u32", 26, Uniform, Target::None, keys::<u32>),
        case("sort u32", 24, Uniform, Target::ratio(1.3, 2.0), keys::<u32>),
        case("sort u32", 22, Uniform, Target::None, keys::<u32>),
        case("sort u32", 20, Uniform, Target::ratio(1.0, 2.0), keys::<u32>),
        case("sort u32", 16, Uniform, Target::ratio(1.0, 2.0), keys::<u32>),
        case("sort u32", 12, Uniform, Target::None, keys::<u32>),
        case("sort f32 normal", 28, NormalFloats, Target::None, keys::<f32>),
        case("sort u32 zipf ranks", 28, ZipfRanks, Target::None, keys::<u32>),
        case("sort u32 zipf hashed", 28, ZipfHashed, Target::None, keys::<u32>),
        case("sort u32 16 distinct", 28, SixteenDistinct, REGULAR, keys::<u32>),
        case("sort u32 low 16 bits", 28, Low16Bits, REGULAR, keys::<u32>),
        case("sort u32 sorted", 28, Sorted, REGULAR, keys::<u32>),
        case("sort u32 all equal", 28, AllEqual, REGULAR, keys::<u32>),
        case("pairs u32+u32", 28, Uniform, Target::ratio(1.35, 1.8), pairs::<u32>),
        case("pairs u32+u32 zipf hashed", 28, ZipfHashed, Target::None, pairs::<u32>),
        case("pairs u32+u32 16 distinct", 28, SixteenDistinct, Target::None, pairs::<u32>),
        case("pairs u64+u64", 28, Uniform, Target::None, pairs::<u64>),
        case("argsort u32", 28, Uniform, Target::None, indices),
    ]
}

/// One array of an in-place sort.
pub struct Column<T: Element> {
    unsorted: Buffer<T>,
    /// What both sides sort.
    pub work: Buffer<T>,
    /// CUB's answer, then its second buffer.
    pub peer_output: Buffer<T>,
}

impl<T: Element> Column<T> {
    pub fn new(gpu: &Gpu, pattern: Pattern, length: usize) -> Result<Self> {
        Self::of(gpu, gpu.generate(pattern, length)?)
    }

    pub fn of(gpu: &Gpu, unsorted: Buffer<T>) -> Result<Self> {
        let length = unsorted.len();
        let mut column = Self {
            unsorted,
            work: gpu.stream.zeros(length)?,
            peer_output: gpu.stream.zeros(length)?,
        };
        column.restore(gpu)?;
        Ok(column)
    }

    pub fn restore(&mut self, gpu: &Gpu) -> upsweep::Result<()> {
        gpu.stream.copy(&self.unsorted, &mut self.work)
    }
}

fn keys<K: Element>(gpu: &Gpu, pattern: Pattern, length: usize) -> Result<Race> {
    race_keys(gpu, Column::<K>::new(gpu, pattern, length)?)
}

pub fn race_keys<K: Element>(gpu: &Gpu, mut keys: Column<K>) -> Result<Race> {
    let operands = Operands::new(&keys.work, &keys.peer_output);
    let routine = format!("sort_{}", K::TYPE);
    let double_buffer = format!("{routine}_double_buffer");

    // SAFETY: the routines are named after `K`, and the arrays are equally long.
    unsafe { gpu.run_cub(&routine, operands) }?;
    sort::keys(&gpu.stream, &mut keys.work, Order::Ascending)?;
    gpu.require_equal("keys", &keys.work, &keys.peer_output)?;

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(&[&double_buffer, &routine], operands, || keys.restore(gpu)) }?,
        our_seconds: median(|| {
            keys.restore(gpu)?;
            gpu.clock(|| sort::keys(&gpu.stream, &mut keys.work, Order::Ascending))
        })?,
        floor_seconds: None,
    })
}

/// Each value is its key's position, so equal values also show that the sort is stable.
fn pairs<T: Element>(gpu: &Gpu, pattern: Pattern, length: usize) -> Result<Race> {
    let keys = Column::<T>::new(gpu, pattern, length)?;
    race_pairs(gpu, keys, Column::<T>::new(gpu, Indices, length)?)
}

pub fn race_pairs<K: Element, V: Element>(
    gpu: &Gpu,
    mut keys: Column<K>,
    mut values: Column<V>,
) -> Result<Race> {
    let operands =
        Operands::new(&keys.work, &keys.peer_output).with_values(&values.work, &values.peer_output);
    let routine = format!("sort_{}_{}", K::TYPE, V::TYPE);
    let double_buffer = format!("{routine}_double_buffer");

    // SAFETY: the routines are named after `K` and `V`, and the arrays are equally long.
    unsafe { gpu.run_cub(&routine, operands) }?;
    sort::pairs(&gpu.stream, &mut keys.work, &mut values.work, Order::Ascending)?;
    gpu.require_equal("keys", &keys.work, &keys.peer_output)?;
    gpu.require_equal("values", &values.work, &values.peer_output)?;

    let restore = || keys.restore(gpu).and_then(|()| values.restore(gpu));
    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(&[&double_buffer, &routine], operands, restore) }?,
        our_seconds: median(|| {
            keys.restore(gpu)?;
            values.restore(gpu)?;
            gpu.clock(|| {
                sort::pairs(&gpu.stream, &mut keys.work, &mut values.work, Order::Ascending)
            })
        })?,
        floor_seconds: None,
    })
}

fn indices(gpu: &Gpu, pattern: Pattern, length: usize) -> Result<Race> {
    race_indices::<u32, u32>(gpu, &gpu.generate(pattern, length)?)
}

/// CUB has no argsort: it sorts pairs out of place, and is given the positions for free.
pub fn race_indices<K: Element, I: Element + Index>(gpu: &Gpu, keys: &Buffer<K>) -> Result<Race> {
    let (stream, length) = (&gpu.stream, keys.len());
    let positions = gpu.generate::<I>(Indices, length)?;
    let (sorted_keys, expected) = (stream.zeros::<K>(length)?, stream.zeros::<I>(length)?);
    let routine = format!("sort_{}_{}", K::TYPE, I::TYPE);
    let operands = Operands::new(keys, &sorted_keys).with_values(&positions, &expected);
    let mut order = stream.zeros::<I>(length)?;

    // SAFETY: the routine is named after `K` and `I`, and the arrays are equally long.
    unsafe { gpu.run_cub(&routine, operands) }?;
    sort::indices(stream, keys, &mut order, Order::Ascending)?;
    gpu.require_equal("indices", &order, &expected)?;

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(&[&routine], operands, || Ok(())) }?,
        our_seconds: median(|| {
            gpu.clock(|| sort::indices(stream, keys, &mut order, Order::Ascending))
        })?,
        floor_seconds: None,
    })
}
