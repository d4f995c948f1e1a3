//! How an array of several axes lies in a flat one.

use std::fmt;

use crate::base::{Error, Result};
use crate::runtime::Pitched;

/// The most axes of a [`Layout`].
pub const MOST_AXES: usize = 16;

/// The length of each axis of an array, and the *stride* from one item to the next along it.
///
/// Strides count items. They may be negative, and an input's may be zero or make items overlap. The flat
/// array starts at whichever item lies first in memory, and has at least [`span`](Self::span) items.
///
/// ```
/// use upsweep::axis::Layout;
///
/// let image = Layout::dense(&[480, 640, 3])?;
/// assert_eq!((image.strides(), image.len()), (&[1920, 3, 1][..], 921_600));
/// assert_eq!(image.permuted(&[2, 0, 1])?.shape(), [3, 480, 640]);
/// assert_eq!(image.transposed().strides(), [1, 3, 1920]);
///
/// // Every other item of five, from the last to the first.
/// let backward = Layout::strided(&[3], &[-2])?;
/// assert_eq!((backward.span(), backward.is_empty()), (5, false));
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Layout {
    axes: usize,
    shape: [usize; MOST_AXES],
    strides: [isize; MOST_AXES],
}

impl Layout {
    /// Without gaps, and with the last axis running fastest, as in C.
    pub fn dense(shape: &[usize]) -> Result<Self> {
        Self::strided(shape, &[0; MOST_AXES][..shape.len().min(MOST_AXES)]).map(Self::packed)
    }

    /// Refuses more than [`MOST_AXES`], and sizes that overflow.
    pub fn strided(shape: &[usize], strides: &[isize]) -> Result<Self> {
        let axes = shape.len();
        if axes > MOST_AXES {
            return Err(Error::invalid(
                "shape",
                format!("has {axes} axes; the most is {MOST_AXES}"),
            ));
        }
        crate::base::error::check_length("strides", strides.len(), axes)?;
        let sizes =
            shape.iter().zip(strides).try_fold((1isize, 1isize), |(len, span), (&own, stride)| {
                let own = isize::try_from(own.max(1)).ok()?;
                let reach = stride.checked_abs()?.checked_mul(own - 1)?;
                Some((len.checked_mul(own)?, span.checked_add(reach)?))
            });
        if sizes.is_none() {
            return Err(Error::invalid("shape", format!("{shape:?} overflows a size")));
        }
        let mut layout = Self { axes, shape: [0; _], strides: [0; _] };
        layout.shape[..axes].copy_from_slice(shape);
        layout.strides[..axes].copy_from_slice(strides);
        Ok(layout)
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape[..self.axes]
    }

    /// The stride of each axis.
    pub fn strides(&self) -> &[isize] {
        &self.strides[..self.axes]
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.shape().iter().product()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length that the flat array needs.
    pub fn span(&self) -> usize {
        let reaches = self.axes().map(|(len, stride)| (len - 1) * stride.unsigned_abs());
        if self.is_empty() { 0 } else { reaches.sum::<usize>() + 1 }
    }

    /// The same items, where axis `i` is this layout's `axes[i]`.
    pub fn permuted(&self, axes: &[usize]) -> Result<Self> {
        if axes.len() != self.axes || !(0..self.axes).all(|axis| axes.contains(&axis)) {
            return Err(Error::invalid(
                "axes",
                format!("{axes:?} must name each of {} once", self.axes),
            ));
        }
        Ok(self.of_axes(axes.iter().copied()))
    }

    /// The same items, with the axes in the opposite order.
    pub fn transposed(&self) -> Self {
        self.of_axes((0..self.axes).rev())
    }

    fn of_axes(&self, axes: impl Iterator<Item = usize>) -> Self {
        let mut layout = Self { axes: 0, shape: [0; _], strides: [0; _] };
        for axis in axes {
            (layout.shape[layout.axes], layout.strides[layout.axes]) =
                (self.shape[axis], self.strides[axis]);
            layout.axes += 1;
        }
        layout
    }

    fn axes(&self) -> impl Iterator<Item = (usize, isize)> {
        self.shape().iter().copied().zip(self.strides().iter().copied())
    }

    fn packed(mut self) -> Self {
        let mut stride = 1;
        for axis in (0..self.axes).rev() {
            self.strides[axis] = stride;
            stride *= self.shape[axis].max(1) as isize;
        }
        self
    }

    /// The dense layout of one result for each line along `axis`, which keeps that with a length of 1.
    pub(super) fn reduced(mut self, axis: usize) -> Self {
        self.shape[axis] = 1;
        self = self.packed();
        self.strides[axis] = 0;
        self
    }

    /// Where the item lies whose indices are all 0.
    pub(super) fn origin(&self) -> isize {
        let reaches = self.axes().map(|(len, stride)| (len as isize - 1) * -stride.min(0));
        if self.is_empty() { 0 } else { reaches.sum() }
    }

    pub(super) fn check_axis(&self, axis: usize) -> Result<()> {
        if axis >= self.axes {
            return Err(Error::invalid(
                "axis",
                format!("is {axis}, but the array has {} axes", self.axes),
            ));
        }
        Ok(())
    }

    /// Refuses a flat array of `len` items that is too short.
    pub(super) fn check_within(&self, name: &'static str, len: usize) -> Result<()> {
        if self.span() > len {
            return Err(Error::invalid(
                name,
                format!("has {len} items, but its layout spans {}", self.span()),
            ));
        }
        Ok(())
    }

    /// Refuses an output of another shape than `input`, or in which two items might share a place.
    pub(super) fn check_output(&self, input: &Self) -> Result<()> {
        if self.shape() != input.shape() {
            let problem =
                format!("has the shape {:?}, but the input has {:?}", self.shape(), input.shape());
            return Err(Error::invalid("output", problem));
        }
        let mut axes: arrayvec::ArrayVec<_, MOST_AXES> = self
            .axes()
            .filter(|it| it.0 > 1)
            .map(|(len, stride)| (stride.unsigned_abs(), len))
            .collect();
        axes.sort_unstable();
        let nests = |span, &(stride, len): &(usize, usize)| {
            (stride >= span).then(|| span + (len - 1) * stride)
        };
        if !self.is_empty() && axes.iter().try_fold(1, nests).is_none() {
            return Err(Error::invalid(
                "output",
                format!("has axes that overlap or interleave: {self:?}"),
            ));
        }
        Ok(())
    }
}

/// A matrix of `height` by `width`.
impl TryFrom<Pitched> for Layout {
    type Error = Error;

    fn try_from(rows: Pitched) -> Result<Self> {
        Self::strided(
            &[rows.height(), rows.width()],
            &[rows.pitch().try_into().unwrap_or(isize::MIN), 1],
        )
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Layout")
            .field("shape", &self.shape())
            .field("strides", &self.strides())
            .finish()
    }
}
