//! An input and an output walked together, in the order that suits memory.

use arrayvec::ArrayVec;

use super::{Layout, MOST_AXES};

pub(super) const INPUT: usize = 0;
pub(super) const OUTPUT: usize = 1;

/// One axis of both arrays.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub len: usize,
    pub strides: [isize; 2],
}

impl Axis {
    pub const SINGLE: Self = Self { len: 1, strides: [0; 2] };

    pub fn of(layouts: [&Layout; 2], axis: usize) -> Self {
        Self { len: layouts[INPUT].shape()[axis], strides: layouts.map(|it| it.strides()[axis]) }
    }

    /// How far apart its items lie in one array. Those that repeat count as farthest.
    pub fn distance(self, side: usize) -> usize {
        self.strides[side].unsigned_abs().wrapping_sub(1)
    }
}

/// Axes as digits of one number, the fastest first.
#[derive(Clone, Debug)]
pub(super) struct Walk {
    /// One more than a layout has, for the words of an item.
    pub axes: ArrayVec<Axis, { MOST_AXES + 1 }>,
    /// Where item 0 lies in each array.
    pub origins: [isize; 2],
}

impl Walk {
    /// Sorts axes by `key`, leaves out those of one item, and merges those that continue each other.
    pub fn new(
        axes: impl Iterator<Item = Axis>,
        origins: [isize; 2],
        key: fn(&Axis) -> usize,
    ) -> Self {
        let mut sorted: ArrayVec<_, { MOST_AXES + 1 }> = axes.filter(|it| it.len != 1).collect();
        sorted.sort_unstable_by_key(key);
        let mut axes = ArrayVec::<Axis, _>::new();
        for axis in sorted {
            let continues = |last: &Axis| {
                last.strides.map(|it| it.checked_mul(last.len as isize)) == axis.strides.map(Some)
            };
            match axes.last_mut() {
                Some(last) if continues(last) => last.len *= axis.len,
                _ => axes.push(axis),
            }
        }
        Self { axes, origins }
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.len).product()
    }

    pub fn fastest(&self) -> Axis {
        self.axes.first().copied().unwrap_or(Axis::SINGLE)
    }

    /// Takes an axis out of the walk, or gives one of a single item if there is no such axis.
    pub fn take(&mut self, axis: usize) -> Axis {
        self.axes.pop_at(axis).unwrap_or(Axis::SINGLE)
    }

    /// Where an item lies in each array.
    pub fn places(&self, mut number: usize) -> [isize; 2] {
        let mut places = self.origins;
        for axis in &self.axes {
            let index = (number % axis.len) as isize;
            places = [INPUT, OUTPUT].map(|side| places[side] + index * axis.strides[side]);
            number /= axis.len;
        }
        places
    }
}
