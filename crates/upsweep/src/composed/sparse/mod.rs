//! Sparse matrices times vectors.
//!
//! ```
//! use upsweep::Device;
//! use upsweep::sparse::{self, Matrix};
//!
//! let stream = Device::best().stream()?;
//! // 1 0 2
//! // 0 0 0
//! // 0 3 0
//! let matrix = Matrix::from_csr(&stream, 3, &[0u32, 2, 2, 3], &[0u32, 2, 1], &[1.0, 2.0, 3.0])?;
//! let mut y = [0.0f32; 3];
//! sparse::multiply(&stream, &matrix, &[1.0, 10.0, 100.0], &mut y)?;
//! assert_eq!(y, [201.0, 0.0, 30.0]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Integers wrap, and are the same on every device. Floats have the same bits in every run on one
//! device, whatever the number of threads. A row of `k` entries is off by at most `k` roundings of
//! the sum of its products' magnitudes.

mod cpu;
pub(crate) mod cuda;
mod entries;
pub(crate) mod job;
mod slots;
mod strips;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;

use bytemuck::bytes_of;

use self::job::AnyMatrix;
use crate::base::{Index, Number, Result};
use crate::runtime::{AnyView, AnyViewMut, Device, Stream, View, ViewMut};

/// A type of a matrix's entries: an integer or a float of 32 or 64 bits.
pub trait Value: Number + From<u8> {}

impl Value for i32 {}
impl Value for u32 {}
impl Value for i64 {}
impl Value for u64 {}
impl Value for f32 {}
impl Value for f64 {}

/// A sparse matrix on a device, laid out for fast products. Products only read it, so any number
/// of streams may use it at once.
#[derive(Debug)]
pub struct Matrix<T> {
    any: AnyMatrix,
    entry: PhantomData<T>,
}

impl<T: Value> Matrix<T> {
    /// The greatest height and width.
    pub const MOST_SIDE: usize = slots::NO_COLUMN as usize;

    /// Copies a matrix of `width` columns in compressed sparse row form, and waits.
    ///
    /// Row `i` has the entries `offsets[i]..offsets[i + 1]` of `columns` and `values`. Columns
    /// count from 0, and may come in any order; those that repeat in a row add up.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument), unless the offsets go from 0 to
    /// the number of entries without falling, each column is below `width`, and neither side is
    /// over [`MOST_SIDE`](Self::MOST_SIDE).
    pub fn from_csr<'a, I: Index, J: Index>(
        stream: &Stream,
        width: usize,
        offsets: impl Into<View<'a, I>>,
        columns: impl Into<View<'a, J>>,
        values: impl Into<View<'a, T>>,
    ) -> Result<Self> {
        let (offsets, columns) = (AnyView::new(offsets), AnyView::new(columns));
        let any = AnyMatrix::from_csr(stream, width, offsets, columns, AnyView::new(values))?;
        Ok(Self { any, entry: PhantomData })
    }

    /// Copies a matrix whose entry `i` lies at `rows[i]` and `columns[i]`, and waits. The entries may
    /// come in any order, and those at one place add up.
    ///
    /// ```
    /// # use upsweep::sparse::{self, Matrix};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let mut matrix = Matrix::from_coordinates(&stream, 2, 3, &[1u32, 0], &[0u32, 2], &[1, 1])?;
    /// matrix.set_values(&stream, &[5, 7])?;
    /// let mut y = [0; 3];
    /// sparse::multiply(&stream, &matrix.transposed(&stream)?, &[1, 10], &mut y)?;
    /// assert_eq!(y, [50, 0, 7]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument), unless each entry lies within the matrix, neither side is over
    /// [`MOST_SIDE`](Self::MOST_SIDE), and there are fewer than 2^32 entries.
    pub fn from_coordinates<'a, I: Index, J: Index>(
        stream: &Stream,
        height: usize,
        width: usize,
        rows: impl Into<View<'a, I>>,
        columns: impl Into<View<'a, J>>,
        values: impl Into<View<'a, T>>,
    ) -> Result<Self> {
        let entries = [AnyView::new(rows), AnyView::new(columns), AnyView::new(values)];
        let any = AnyMatrix::from_coordinates(stream, height, width, entries)?;
        Ok(Self { any, entry: PhantomData })
    }

    /// Replaces the entries' values, which come in the order that the matrix was given them. It only
    /// queues work, and can be captured. [`Self::from_coordinates`] has an example.
    pub fn set_values<'a>(
        &mut self,
        stream: &Stream,
        values: impl Into<View<'a, T>>,
    ) -> Result<()> {
        self.any.set_values(stream, AnyView::new(values))
    }

    /// Makes the transpose, whose products are as fast and as reproducible as any matrix's, and waits.
    /// [`Self::set_values`] takes its values in the same order as this one's. [`Self::from_coordinates`]
    /// has an example, and its limits hold.
    pub fn transposed(&self, stream: &Stream) -> Result<Self> {
        Ok(Self { any: self.any.transposed(stream)?, entry: PhantomData })
    }

    /// The number of rows, which is the length of `y`.
    pub fn height(&self) -> usize {
        self.any.height
    }

    /// The number of columns, which is the length of `x`.
    pub fn width(&self) -> usize {
        self.any.width
    }

    /// The number of entries that it was given, zeros and repeats included.
    pub fn entries(&self) -> usize {
        self.any.entries
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.any.slots.columns.device()
    }
}

/// `y = matrix x`.
pub fn multiply<'a, T: Value>(
    stream: &Stream,
    matrix: &Matrix<T>,
    x: impl Into<View<'a, T>>,
    y: impl Into<ViewMut<'a, T>>,
) -> Result<()> {
    multiply_add(stream, 1.into(), matrix, x, 0.into(), y)
}

/// `y = alpha matrix x + beta y`. If `beta` is zero, `y` is not read, so it may hold NaNs.
///
/// ```
/// # use upsweep::sparse;
/// # let stream = upsweep::Device::best().stream()?;
/// let row = sparse::Matrix::from_csr(&stream, 3, &[0u32, 2], &[0u32, 2], &[1, 2])?;
/// assert_eq!((row.height(), row.width(), row.entries(), row.device()), (1, 3, 2, stream.device()));
/// let mut y = [1000];
/// sparse::multiply_add(&stream, 10, &row, &[1, 0, 3], 1, &mut y)?;
/// assert_eq!(y, [1070]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn multiply_add<'a, T: Value>(
    stream: &Stream,
    alpha: T,
    matrix: &Matrix<T>,
    x: impl Into<View<'a, T>>,
    beta: T,
    y: impl Into<ViewMut<'a, T>>,
) -> Result<()> {
    let (alpha, beta) = (Some(bytes_of(&alpha)), Some(bytes_of(&beta)));
    matrix.any.multiply_add(stream, alpha, AnyView::new(x), beta, AnyViewMut::new(y))
}
