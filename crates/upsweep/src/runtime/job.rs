//! How a call reaches a back end.
//!
//! A public function checks its arguments, then describes its work as a [`Job`], which holds no
//! types and no borrows, and its arrays as [`Operand`]s. `submit.rs` does the rest once for all
//! algorithms, and a graph can keep both to run them again.

use std::ptr::null_mut;

use bytemuck::Pod;

use super::view::Region;
use super::{View, ViewMut};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::base::length::Length;

/// Work on `N` arrays. What it launches may depend on its own fields, never on the arrays' items.
pub(crate) trait Job<const N: usize>: Send + Sync + 'static {
    /// What a drawing of a graph calls it.
    const NAME: &str;

    /// Whether it takes memory of any device as it is. Other jobs get their own device's, with
    /// copies standing in for host slices on a GPU.
    const TAKES_ANY_MEMORY: bool = false;

    /// Does the work.
    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; N]) -> Result<()>;

    /// Queues the work.
    ///
    /// # Safety
    /// `operands` must be the arrays that the job was made for, null for an absent one, and
    /// nothing else may use them in a conflicting way until the work has run.
    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; N]) -> Result<()>;
}

/// An array that a job uses, and how.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub(super) name: &'static str,
    pub(super) region: Region<'a>,
    /// Whether the items that are there before the job matter.
    pub(super) reads: bool,
    pub(super) writes: bool,
}

impl<'a> Operand<'a> {
    /// An optional array that was not given.
    pub const ABSENT: Self = Self {
        name: "",
        region: Region { start: null_mut(), bytes: 0, owner: None },
        reads: false,
        writes: false,
    };

    pub fn read<T: Pod>(name: &'static str, view: View<'a, T>) -> Self {
        Self { name, region: view.region, reads: true, writes: false }
    }

    /// An array that the job overwrites whole.
    pub fn write<T: Pod>(name: &'static str, view: ViewMut<'a, T>) -> Self {
        Self { name, region: view.region, reads: false, writes: true }
    }

    pub fn update<T: Pod>(name: &'static str, view: ViewMut<'a, T>) -> Self {
        Self { name, region: view.region, reads: true, writes: true }
    }

    /// An output that the job overwrites up to `length`, leaving the rest as it is.
    pub fn write_up_to<T: Pod>(name: &'static str, view: ViewMut<'a, T>, length: Length) -> Self {
        Self { reads: length.is_stored(), ..Self::write(name, view) }
    }

    /// # Safety
    /// It must be host memory, which a borrow or a lease keeps from conflicting use for `'a`.
    #[inline]
    pub(super) unsafe fn on_host(&self) -> HostArray<'a> {
        // SAFETY: a view's bytes are initialised, and only a writer's operand `writes`.
        unsafe { HostArray::new(self.region.start, self.region.bytes, self.writes) }
    }

    pub(super) fn is_host_slice(&self) -> bool {
        self.region.owner.is_none() && self.region.bytes > 0
    }

    /// Whether it must be ordered with other streams' reads too. Any launch may change its
    /// module's globals, so that goes even for reading one.
    pub(super) fn is_exclusive(&self) -> bool {
        self.writes
            || (self.region.bytes > 0 && self.region.owner.is_some_and(|owner| owner.is_module()))
    }
}
