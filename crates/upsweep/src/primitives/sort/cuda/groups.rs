//! The segmented sort as a step of another job, which keeps its own arrays in scratch memory.

use super::variant::Variant;
use super::{most_scratch_bytes, sort_segments};
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Target};
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::base::order::{FloatOrder, Order};
use crate::base::{ElementType, Result};
use crate::parts::segments::{Cuts, Segmentation};
use crate::primitives::sort::{Arrays, Payload, SortPlan};

const VALUE_BYTES: usize = size_of::<u32>();

#[derive(Clone, Copy)]
pub(crate) struct Groups {
    /// `u32`, and not read if there is one group.
    pub offsets: Address,
    pub count: usize,
    /// No group has more items, which spares the kernels for larger ones.
    pub largest: usize,
}

/// An ascending sort, in place and within groups, of keys that mostly lie far apart, with `u32` values.
pub(crate) struct GroupSort(SortPlan);

impl GroupSort {
    pub fn new(key: ElementType) -> Result<Self> {
        let map = KeyMap::new(key, Order::Ascending, FloatOrder::default());
        Ok(Self(SortPlan {
            key_bytes: key.size(),
            map,
            payload: Payload::Values { bytes: VALUE_BYTES },
            keys_lie_far_apart: true,
        }))
    }

    /// Its kernels, for a job that compiles all of its own side by side.
    pub fn specs(&self, target: Target) -> [KernelSpec; 4] {
        Variant::new(target, &self.0, 0).segmented()
    }

    /// Enough scratch memory for up to `count` pairs.
    pub fn most_scratch_bytes(&self, target: Target, count: usize) -> usize {
        most_scratch_bytes(target, &self.0, count)
    }

    /// Sorts `count` pairs.
    ///
    /// # Safety
    /// The arrays have these sizes, and the groups are as they say.
    pub unsafe fn run(
        &self,
        gpu: &mut Gpu,
        [keys, values]: [Address; 2],
        count: usize,
        groups: Groups,
    ) -> Result<()> {
        let arrays = Arrays { keys, sorted_keys: keys, values, sorted_values: values };
        let length = DeviceLength::new(Length { capacity: count, stored_bytes: 0 }, 0);
        let cuts = match groups.count {
            1 => Cuts::Rows { width: count, pitch: count },
            _ => Cuts::Offsets { bytes: size_of::<u32>() },
        };
        let segments =
            Segmentation { count: groups.count, len: count, longest: groups.largest, cuts };
        // SAFETY: the caller's contract.
        unsafe { sort_segments(gpu, &self.0, arrays, length, segments, groups.offsets) }
    }
}
