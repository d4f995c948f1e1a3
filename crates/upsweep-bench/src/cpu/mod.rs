//! The CPU's cases. Both sides work on plain slices, with the same number of threads.

mod compact;
mod expression;
mod groups;
mod hash;
mod list;
mod merge_sort;
mod numpy;
mod random;
mod segmented_sort;
mod select;
mod small;
mod sort;
mod sparse;
mod split;
mod steps;
mod strings;
mod sums;
mod text;
mod tridiagonal;

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use upsweep::{Buffer, Device, Element, Stream};

use crate::case::{Case, Rig};
use crate::timing::wall_clock;
use crate::{scratch, sweep};

pub struct Cpu {
    /// Runs on rayon's global pool, as the parallel peers do.
    stream: Stream,
    /// For the races against serial peers.
    one_thread: Stream,
}

impl Cpu {
    pub fn open(device: &Device) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        let one_thread = Device::cpu_with_pool(Arc::new(pool)).stream()?;
        Ok(Self { stream: device.stream()?, one_thread })
    }
}

impl Rig for Cpu {
    const LARGE: usize = 1 << 26;
    const LONGEST: usize = Self::LARGE;

    fn cases() -> Vec<Case<Self>> {
        [
            sums::cases(),
            compact::cases(),
            expression::cases(),
            sort::cases(),
            merge_sort::cases(),
            segmented_sort::cases(),
            select::cases(),
            groups::cases(),
            strings::cases(),
            split::cases(),
            steps::cases(),
            hash::cases(),
            list::cases(),
            text::cases(),
            random::cases(),
            sparse::cases(),
            tridiagonal::cases(),
            small::cases(),
            scratch::cases(),
            sweep::cases(),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn stream(&self) -> &Stream {
        &self.stream
    }

    fn uniform<T: Element>(&self, length: usize) -> Result<Buffer<T>> {
        Ok(self.stream.upload(&random_bits(length))?)
    }

    fn seconds(&self, call: impl FnOnce() -> upsweep::Result<()>) -> Result<f64> {
        wall_clock(call)
    }
}

/// Uniformly random bits, the same in every run.
fn random_bits<T: Element>(length: usize) -> Vec<T> {
    let mut items = vec![T::zeroed(); length];
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut items);
    bytes.par_chunks_mut(1 << 20).enumerate().for_each(|(index, chunk)| {
        // The generator adds a constant to its seed, so neighbouring seeds are mixed first.
        fastrand::Rng::with_seed(index as u64).fork().fill(chunk);
    });
    items
}
