//! Sums and other reductions by an unsorted index, with the same bits in every run.
//!
//! ```
//! use upsweep::{Device, Op, Reduction, group};
//!
//! let stream = Device::best().stream()?;
//! let (shops, prices) = ([2u32, 0, 2, 2], [1.5f32, 4.0, 2.5, 5.0]);
//!
//! let mut takings = [0.0; 3];
//! group::reduce(&stream, &shops, &prices, &mut takings, Op::Add)?;
//! assert_eq!(takings, [4.0, 0.0, 9.0]);
//!
//! // Sorting out the groups is most of the work, and can be shared.
//! let by_shop = group::Grouping::new(&stream, &shops, 3)?;
//! let (mut means, mut sales) = ([0.0f64; 3], [0u32; 3]);
//! group::reduce(&stream, &by_shop, &prices, &mut means, Reduction::Mean)?;
//! group::count(&stream, &by_shop, &mut sales)?;
//! assert_eq!((means[2], sales), (3.0, [1, 0, 3]));
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! **A group's result is that of its own items, in their order, as an array by themselves**: the
//! [balanced tree](crate::scan#results) from its first item on. It depends on no other group, device,
//! thread count or run. [`unique`](crate::unique) makes indices of any keys.
//!
//! An index that names no group gives [`Error::InvalidData`](crate::Error::InvalidData). There may be
//! [`MOST_ITEMS`] items and as many groups. The functions only queue work, and can be captured.

mod chunks;
mod cpu;
pub(crate) mod cuda;
mod groups;
pub(crate) mod job;
#[cfg(test)]
mod tests;

pub use self::groups::{Grouping, Groups};
use crate::base::{Element, Index, Result};
use crate::primitives::reduction::Reduction;
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// The most indices of a call, and the most groups.
pub const MOST_ITEMS: usize = u32::MAX as usize;

/// How to reduce groups. A bare [`Op`](crate::Op) or [`Reduction`] stands for the defaults.
///
/// ```
/// # use upsweep::{Op, group};
/// # let stream = upsweep::Device::best().stream()?;
/// // Adds three gradients to two embeddings, of two numbers each.
/// let (mut table, gradients) = ([10.0f32, 20.0, 30.0, 40.0], [1.0, 2.0, 3.0, 4.0, 5.0f32, 6.0]);
/// let options = group::Options::new(Op::Add).width(2).onto_output();
/// group::reduce(&stream, &[1i64, 0, 1], &gradients, &mut table, options)?;
/// assert_eq!(table, [13.0, 24.0, 36.0, 48.0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Options {
    reduction: Reduction,
    width: usize,
    onto_output: bool,
}

impl Options {
    /// One value for each index, and an output that is overwritten.
    pub fn new(reduction: impl Into<Reduction>) -> Self {
        Self { reduction: reduction.into(), width: 1, onto_output: false }
    }

    /// Gives each index a row of so many values, and each group a row of as many results. Each column is
    /// reduced by itself.
    pub fn width(self, width: usize) -> Self {
        Self { width, ..self }
    }

    /// Combines each group's result with what the output holds, as if that were an
    /// [initial value](crate::reduce::Options::initial). A group without items keeps it. Only for an [`Op`](crate::Op).
    pub fn onto_output(self) -> Self {
        Self { onto_output: true, ..self }
    }
}

impl<R: Into<Reduction>> From<R> for Options {
    fn from(reduction: R) -> Self {
        Self::new(reduction)
    }
}

/// Reduces the `values` of each group to its item of `output`, whose length says how many groups there are.
///
/// A group without items gets what [no items give](crate::reduce::Options::initial). An index that
/// [`Reduction::ArgMin`] gives counts among all the values, or all their rows.
pub fn reduce<'a, T: Element, U: Element>(
    stream: &Stream,
    groups: impl Into<Groups<'a>>,
    values: impl Into<View<'a, T>>,
    output: impl Into<ViewMut<'a, U>>,
    options: impl Into<Options>,
) -> Result<()> {
    job::reduce_groups(
        stream,
        groups.into(),
        AnyView::new(values),
        AnyViewMut::new(output),
        options.into(),
    )
}

/// Writes the number of items of each group.
pub fn count<'a, I: Index>(
    stream: &Stream,
    groups: impl Into<Groups<'a>>,
    counts: impl Into<ViewMut<'a, I>>,
) -> Result<()> {
    job::count_groups(stream, groups.into(), AnyViewMut::new(counts))
}

/// Lists the items of each group: those of group `g` are `order[offsets[g]..offsets[g + 1]]`, ascending.
/// So `order` has the length of the indices, and `offsets` one more than there are groups.
///
/// This is [`Grouping::new`] into the caller's arrays. [`Groups::arranged`] has an example.
pub fn arrange<'a>(
    stream: &Stream,
    indices: impl Into<Groups<'a>>,
    order: impl Into<ViewMut<'a, u32>>,
    offsets: impl Into<ViewMut<'a, u32>>,
) -> Result<()> {
    job::arrange_groups(stream, indices.into(), AnyViewMut::new(order), AnyViewMut::new(offsets))
}
