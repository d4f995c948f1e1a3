//! Ascending radix sorts, against CUB's `DeviceRadixSort`. Neither side is told the keys' shape,
//! and every sample starts from a fresh copy of the input.

use anyhow::Result;
use upsweep::sort::{self, Order};
use upsweep::{Buffer, Element};

use super::Gpu;
use super::cub::Operands;
use super::harness::Pattern::{self, *};
use crate::case::{Case, Race, Target, length_name};
use crate::timing::median;

pub fn cases() -> Vec<Case<Gpu>> {
    const SKEWED: Target = Target::ratio(0.9, 1.5);
    let case =
        |name, log2: u32, pattern, target, race: fn(&Gpu, Pattern, usize) -> Result<Race>| {
            let length = 1 << log2;
            let name = format!("{name} {}", length_name(length));
            Case::race(name, target, move |gpu| race(gpu, pattern, length))
        };
    vec![
        case("sort u32", 28, Uniform, Target::ratio(1.7, 2.2), keys::<u32>),
        case("sort u64", 28, Uniform, Target::ratio(1.8, 3.0), keys::<u64>),
        case("sort u16", 28, Uniform, Target::None, keys::<u16>),
        case("sort u32", 26, Uniform, Target::None, keys::<u32>),
        case("sort u32", 24, Uniform, Target::ratio(1.3, 2.0), keys::<u32>),
        case("sort u32", 22, Uniform, Target::None, keys::<u32>),
        case("sort u32", 20, Uniform, Target::ratio(1.0, 1.6), keys::<u32>),
        case("sort u32", 16, Uniform, Target::ratio(1.0, 2.0), keys::<u32>),
        case("sort u32", 12, Uniform, Target::None, keys::<u32>),
        case("sort f32 normal", 28, NormalFloats, SKEWED, keys::<f32>),
        case("sort u32 zipf ranks", 28, ZipfRanks, SKEWED, keys::<u32>),
        case("sort u32 zipf hashed", 28, ZipfHashed, SKEWED, keys::<u32>),
        case("sort u32 16 distinct", 28, SixteenDistinct, SKEWED, keys::<u32>),
        case("sort u32 low 16 bits", 28, Low16Bits, SKEWED, keys::<u32>),
        case("sort u32 sorted", 28, Sorted, SKEWED, keys::<u32>),
        case("sort u32 all equal", 28, AllEqual, SKEWED, keys::<u32>),
        case("pairs u32+u32", 28, Uniform, Target::ratio(1.1, 1.6), pairs::<u32>),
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
        let mut column = Self {
            unsorted: gpu.generate(pattern, length)?,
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
    let mut keys = Column::<K>::new(gpu, pattern, length)?;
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
    let mut keys = Column::<T>::new(gpu, pattern, length)?;
    let mut values = Column::<T>::new(gpu, Indices, length)?;
    let operands =
        Operands::new(&keys.work, &keys.peer_output).with_values(&values.work, &values.peer_output);
    let routine = format!("sort_{0}_{0}", T::TYPE);
    let double_buffer = format!("{routine}_double_buffer");

    // SAFETY: the routines are named after `T`, and the arrays are equally long.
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

/// CUB has no argsort: it sorts pairs out of place, and is given the positions for free.
fn indices(gpu: &Gpu, pattern: Pattern, length: usize) -> Result<Race> {
    let stream = &gpu.stream;
    let keys = gpu.generate::<u32>(pattern, length)?;
    let positions = gpu.generate::<u32>(Indices, length)?;
    let (sorted_keys, expected) = (stream.zeros::<u32>(length)?, stream.zeros::<u32>(length)?);
    let operands = Operands::new(&keys, &sorted_keys).with_values(&positions, &expected);
    let mut order = stream.zeros::<u32>(length)?;

    // SAFETY: the routine takes four equally long arrays of u32.
    unsafe { gpu.run_cub("sort_u32_u32", operands) }?;
    sort::indices(stream, &keys, &mut order, Order::Ascending)?;
    gpu.require_equal("indices", &order, &expected)?;

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(&["sort_u32_u32"], operands, || Ok(())) }?,
        our_seconds: median(|| {
            gpu.clock(|| sort::indices(stream, &keys, &mut order, Order::Ascending))
        })?,
        floor_seconds: None,
    })
}
