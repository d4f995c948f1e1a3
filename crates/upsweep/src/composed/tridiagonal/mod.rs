//! Solving tridiagonal systems, many at once or one of any size.
//!
//! ```
//! use upsweep::{Device, tridiagonal};
//!
//! let stream = Device::best().stream()?;
//! // 4 x0 + x1 = 6, x0 + 4 x1 = 9; and 2 x0 = 6, 2 x1 = 8.
//! let (lower, upper) = ([0.0, 1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]);
//! let (diagonal, right) = ([4.0, 4.0, 2.0, 2.0], [6.0, 9.0, 6.0, 8.0]);
//! let mut x = [0.0f64; 4];
//! tridiagonal::solve(&stream, &lower, &diagonal, &upper, &right, &mut x, 2)?;
//! assert!(x.iter().zip([1.0, 2.0, 3.0, 4.0]).all(|(x, exact)| (x - exact).abs() < 1e-15));
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Any system that is not singular is solved, with a residual of some roundings of the largest term.
//! Those that are diagonally dominant by rows are quickest: the others are noticed on the way, and
//! solved again with partial pivoting. Results have the same bits in every run on one device,
//! whatever the number of threads.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
#[cfg(test)]
mod tests;
mod tiling;

use crate::base::{Error, Number, Result};
use crate::runtime::{AnyView, AnyViewMut, Pitched, Stream, View, ViewMut};

/// A type that systems are solved in: `f32` or `f64`.
pub trait Real: Number {}

impl Real for f32 {}
impl Real for f64 {}

/// Where the systems lie in the arrays. Two types convert into this:
///
/// - A `usize` is the number of equations in each of the systems that fill the arrays.
/// - A [`Pitched`] has a system in each row. The padding is ignored and left as it is.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    layout: Layout,
    pivots: bool,
}

#[derive(Clone, Copy, Debug)]
enum Layout {
    Size(usize),
    Rows(Pitched),
}

impl From<usize> for Options {
    fn from(size: usize) -> Self {
        Self { layout: Layout::Size(size), pivots: true }
    }
}

impl From<Pitched> for Options {
    fn from(rows: Pitched) -> Self {
        Self { layout: Layout::Rows(rows), pivots: true }
    }
}

impl Options {
    /// Takes the quick way whatever the matrices are. That is right for those that are symmetric
    /// positive definite, or dominant by columns. Others can get a wrong answer and no error.
    ///
    /// ```
    /// # use upsweep::tridiagonal::{self, Options};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let (definite, mut x) = (Options::from(2).without_pivoting(), [0.0f32; 2]);
    /// tridiagonal::solve(&stream, &[0.0, 2.0], &[1.0, 8.0], &[2.0, 0.0], &[3.0, 10.0], &mut x, definite)?;
    /// assert!(x.iter().all(|x| (x - 1.0).abs() < 1e-6));
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn without_pivoting(self) -> Self {
        Self { pivots: false, ..self }
    }

    fn systems(self, len: usize) -> Result<Pitched> {
        match self.layout {
            Layout::Size(size) if len.is_multiple_of(size) => {
                Pitched::new(size, len / size.max(1), size)
            }
            Layout::Size(size) => Err(Error::invalid(
                "the system size",
                format!("is {size}, which does not divide the {len} equations"),
            )),
            Layout::Rows(rows) if rows.span() <= len => Ok(rows),
            Layout::Rows(rows) => Err(Error::invalid(
                "the rows",
                format!("span {} items, but the arrays have {len}", rows.span()),
            )),
        }
    }
}

/// Solves `lower[i] x[i - 1] + diagonal[i] x[i] + upper[i] x[i + 1] = right[i]` within each system.
///
/// All five arrays have the same length. A system's first item of `lower` and last of `upper` are
/// ignored.
///
/// # Errors
/// [`Error::InvalidData`] with the number of a system that is singular, or whose solution is not
/// finite. The other systems are solved all the same. Whether one is singular is decided exactly, from
/// its items as they are stored, so every device agrees.
pub fn solve<'a, T: Real>(
    stream: &Stream,
    lower: impl Into<View<'a, T>>,
    diagonal: impl Into<View<'a, T>>,
    upper: impl Into<View<'a, T>>,
    right: impl Into<View<'a, T>>,
    x: impl Into<ViewMut<'a, T>>,
    options: impl Into<Options>,
) -> Result<()> {
    let inputs = [lower.into(), diagonal.into(), upper.into(), right.into()].map(AnyView::new::<T>);
    job::solve_tridiagonal(stream, inputs, AnyViewMut::new(x), options.into())
}
