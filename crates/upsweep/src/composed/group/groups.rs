//! What says which group each item is in.

use super::job::arrange_groups;
use crate::base::{Index, Integer, Result};
use crate::runtime::{AnyView, AnyViewMut, Buffer, Stream, View};

/// The group of each item. An array of indices of any integer type converts into this, and so does a
/// [`Grouping`].
#[derive(Clone, Copy, Debug)]
pub struct Groups<'a>(pub(super) Description<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Description<'a> {
    Indices { indices: AnyView<'a>, length: Option<AnyView<'a>> },
    Arranged { order: AnyView<'a>, offsets: AnyView<'a> },
}

impl<'a> Groups<'a> {
    /// Item `i` is in group `indices[i]`.
    pub fn indices<I: Integer>(indices: impl Into<View<'a, I>>) -> Self {
        Self::dynamic_indices(AnyView::new(indices), None)
    }

    /// [`Self::indices`] for only the first `length[0]` items, or all if there are fewer. That count is read
    /// when the call runs, so it can stay on the device.
    ///
    /// ```
    /// # use upsweep::group::{self, Groups};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let mut counts = [0u32; 2];
    /// group::count(&stream, Groups::first_indices(&[1u8, 1, 0], &[2u32]), &mut counts)?;
    /// assert_eq!(counts, [0, 2]);
    /// group::count(&stream, Groups::indices(&[1u8, 1, 0]), &mut counts)?;
    /// assert_eq!(counts, [1, 2]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn first_indices<I: Integer, L: Index>(
        indices: impl Into<View<'a, I>>,
        length: impl Into<View<'a, L>>,
    ) -> Self {
        Self::dynamic_indices(AnyView::new(indices), Some(AnyView::new(length)))
    }

    /// [`Self::indices`] or [`Self::first_indices`] for a [dynamic](crate::dynamic) call.
    pub fn dynamic_indices(indices: AnyView<'a>, length: Option<AnyView<'a>>) -> Self {
        Self(Description::Indices { indices, length })
    }

    /// Group `g` has the items `order[offsets[g]..offsets[g + 1]]`, as [`arrange`](super::arrange) lists them.
    /// Other lists will do too: they may leave items out, or repeat them, as the bags of an embedding do.
    ///
    /// ```
    /// # use upsweep::group::{self, Groups};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let (mut order, mut offsets, mut sums) = ([0; 3], [0; 3], [0; 2]);
    /// group::arrange(&stream, &[1, 0, 1], &mut order, &mut offsets)?;
    /// assert_eq!((order, offsets), ([1, 0, 2], [0, 1, 3]));
    /// group::reduce(&stream, Groups::arranged(&order, &offsets), &[5, 6, 7], &mut sums, upsweep::Op::Add)?;
    /// assert_eq!(sums, [6, 12]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn arranged(order: impl Into<View<'a, u32>>, offsets: impl Into<View<'a, u32>>) -> Self {
        Self::dynamic_arranged(AnyView::new(order), AnyView::new(offsets))
    }

    /// [`Self::arranged`] for a [dynamic](crate::dynamic) call. The arrays may also be of `i32`.
    pub fn dynamic_arranged(order: AnyView<'a>, offsets: AnyView<'a>) -> Self {
        Self(Description::Arranged { order, offsets })
    }
}

macro_rules! from_indices {
    ($($array:ty $(, $n:ident)?;)*) => {$(
        impl<'a, I: Integer $(, const $n: usize)?> From<$array> for Groups<'a> {
            fn from(indices: $array) -> Self {
                Self::indices::<I>(indices)
            }
        }
    )*};
}
from_indices! { View<'a, I>; &'a Buffer<I>; &'a [I]; &'a Vec<I>; &'a [I; N], N; }

/// Items sorted out into their groups, for several reductions to share. The [module](super) has an example.
#[derive(Debug)]
pub struct Grouping {
    order: Buffer<u32>,
    offsets: Buffer<u32>,
}

impl Grouping {
    /// [Arranges](super::arrange) `indices` below `groups`, in new buffers.
    pub fn new<'a>(stream: &Stream, indices: impl Into<Groups<'a>>, groups: usize) -> Result<Self> {
        let indices = indices.into();
        let (Description::Indices { indices: items, .. }
        | Description::Arranged { order: items, .. }) = indices.0;
        let (mut order, mut offsets) =
            (stream.zeros(items.len())?, stream.zeros(groups.saturating_add(1))?);
        arrange_groups(
            stream,
            indices,
            AnyViewMut::new(&mut order),
            AnyViewMut::new(&mut offsets),
        )?;
        Ok(Self { order, offsets })
    }
}

impl<'a> From<&'a Grouping> for Groups<'a> {
    fn from(grouping: &'a Grouping) -> Self {
        Self::arranged(&grouping.order, &grouping.offsets)
    }
}
