//! The sort that a hash table's build starts with.

use super::sort_as;
use super::variant::Variant;
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Target};
use crate::base::Result;
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::primitives::sort::{Arrays, Payload, SortPlan};

/// A stable sort of pairs by their keys' hashes, which `hash.cuh` works out on the way.
pub(crate) struct SortByHash {
    plan: SortPlan,
    count: usize,
}

impl SortByHash {
    pub fn new([key_bytes, value_bytes]: [usize; 2], seed: u64, count: usize) -> Self {
        let plan = SortPlan {
            key_bytes,
            map: KeyMap { flip: seed, ..KeyMap::identity(key_bytes) },
            payload: Payload::Values { bytes: value_bytes },
            // Hashes are evenly spread, so their number says how close they lie.
            keys_lie_far_apart: count <= 1 << 25,
        };
        Self { plan, count }
    }

    fn variant(&self, target: Target) -> Variant {
        Variant::new(target, &self.plan, 0).hashed()
    }

    /// Its kernels, for a job that compiles all of its own side by side.
    pub fn specs(&self, target: Target) -> [KernelSpec; 2] {
        [self.variant(target).partition(), self.variant(target).finish()]
    }

    /// # Safety
    /// The arrays hold so many keys and values, aligned to their sizes.
    pub unsafe fn run(&self, gpu: &mut Gpu, arrays: [Address; 4]) -> Result<()> {
        let [keys, values, sorted_keys, sorted_values] = arrays;
        let arrays = Arrays { keys, sorted_keys, values, sorted_values };
        let length = DeviceLength::new(Length { capacity: self.count, stored_bytes: 0 }, 0);
        let variant = self.variant(gpu.target);
        // SAFETY: the caller's contract.
        unsafe { sort_as(gpu, &self.plan, variant, arrays, length) }
    }
}
