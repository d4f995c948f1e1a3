//! Keys and values in scratch memory, of which workers sort any ranges in place, side by side.

use std::ops::Range;

use super::columns::{Column, Columns};
use super::keys::Keys;
use super::leaf;
use super::split::Sorter;
use super::workspace::{Shape, Tuning, Workspace};
use crate::backend::cpu::{Cpu, Team};
use crate::base::Result;
use crate::primitives::sort::SortPlan;

pub(in crate::primitives::sort) struct RangeSorter(Sorter);

impl RangeSorter {
    /// Takes scratch memory for `len` items: at least one.
    pub fn new(cpu: &mut Cpu, plan: &SortPlan, len: usize) -> Result<Self> {
        let keys = Keys { size: plan.key_bytes, map: plan.map, simd: cpu.simd };
        let shape = Shape::new(cpu, plan, len, Tuning::DEFAULT);
        let [scratch, key_array, value_array] =
            cpu.scratch([shape.scratch_bytes(), len * keys.size, len * plan.payload.bytes()])?;
        let output = Columns {
            keys: Column::new(key_array.as_mut_ptr(), keys.size),
            values: Column::new(value_array.as_mut_ptr(), plan.payload.bytes()),
        };
        Ok(Self(Sorter { keys, workspace: Workspace::new(shape, scratch), output }))
    }

    /// How many workers have a space to sort in.
    pub fn workers(&self) -> usize {
        self.0.workspace.shape.workers
    }

    /// The addresses of a key and its value.
    #[inline]
    pub fn at(&self, index: usize) -> [*mut u8; 2] {
        [self.0.output.keys.at(index), self.0.output.values.at(index)]
    }

    /// # Safety
    /// `range` is not empty and lies within the items, and the workers of `team` have spaces.
    /// Nothing else uses either meanwhile.
    pub unsafe fn sort(&self, team: Team, range: Range<usize>) {
        let sorter @ Sorter { keys, workspace, output } = &self.0;
        // SAFETY: the range lies within the items, and it and the team's spaces are this call's
        // alone.
        unsafe {
            if range.len() > workspace.shape.leaf_len {
                sorter.sort(team, *output, range, 0);
            } else {
                let (space, items) =
                    (workspace.leaf_space(team.workers().start), output.skip(range.start));
                leaf::sort(*keys, space, items, items, range.len(), &mut |_| {});
            }
        }
    }
}
