//! One call's arrays, as the views that the algorithms take.

use std::cell::RefCell;
use std::ops::Range;
use std::ptr::with_exposed_provenance_mut;
use std::slice;
use std::sync::Arc;

use pyo3::prelude::*;
use smallvec::SmallVec;
use typed_arena::Arena;
use upsweep::dynamic::{AnyView, AnyViewMut};
use upsweep::{Buffer, Pitched, Segments, Stream, View, ViewMut};

use crate::array::{Array, Memory, intersect};
use crate::error::{Failure, Result};

/// The addresses of an array, and whether it is written.
type Claim = (Range<usize>, bool);

/// Rust's borrows keep an output apart from all else; here this does.
pub(crate) struct Call<'a> {
    pub stream: &'a Stream,
    buffers: Arena<Buffer<u8>>,
    claims: RefCell<SmallVec<[Claim; 8]>>,
    kept: Option<RefCell<Vec<Arc<Memory>>>>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(stream: &'a Stream, keeps_arrays: bool) -> Self {
        let kept = keeps_arrays.then(RefCell::default);
        Self { stream, buffers: Arena::new(), claims: RefCell::default(), kept }
    }

    pub(crate) fn into_kept(self) -> Vec<Arc<Memory>> {
        self.kept.unwrap_or_default().into_inner()
    }

    pub(crate) fn read<'c>(&'c self, array: &'c Array) -> Result<AnyView<'c>> {
        self.read_extent(contiguous(array)?)
    }

    pub(crate) fn write<'c>(&'c self, array: &'c Array) -> Result<AnyViewMut<'c>> {
        self.write_extent(contiguous(array)?)
    }

    pub(crate) fn write_any<'c>(
        &'c self,
        array: Option<&'c Array>,
    ) -> Result<Option<AnyViewMut<'c>>> {
        array.map(|array| self.write(array)).transpose()
    }

    /// The items from the array's lowest to its highest, with those between them.
    pub(crate) fn read_extent<'c>(&'c self, array: &'c Array) -> Result<AnyView<'c>> {
        let extent = self.claim(array, false)?;
        let bytes: View<u8> = match array.memory.gpu {
            _ if extent.is_empty() => (&[] as &[u8]).into(),
            Some(_) => (&*self.on_gpu(extent)?).into(),
            None => {
                let start = with_exposed_provenance_mut::<u8>(extent.start);
                // SAFETY: the array keeps these bytes valid, and the claim keeps this call from writing
                // them. Keeping other threads from it is the user's part, as with NumPy.
                unsafe { slice::from_raw_parts(start, extent.len()) }.into()
            }
        };
        Ok(AnyView::from_bytes(bytes, array.dtype.element)?)
    }

    pub(crate) fn write_extent<'c>(&'c self, array: &'c Array) -> Result<AnyViewMut<'c>> {
        if array.memory.is_read_only {
            return Err(Failure::invalid("the output array is read-only"));
        }
        let extent = self.claim(array, true)?;
        let bytes: ViewMut<u8> = match array.memory.gpu {
            _ if extent.is_empty() => (&mut [] as &mut [u8]).into(),
            Some(_) => self.on_gpu(extent)?.into(),
            None => {
                let start = with_exposed_provenance_mut::<u8>(extent.start);
                // SAFETY: as for reading, and the claim keeps every other array of this call from them.
                unsafe { slice::from_raw_parts_mut(start, extent.len()) }.into()
            }
        };
        Ok(AnyViewMut::from_bytes(bytes, array.dtype.element)?)
    }

    pub(crate) fn segments<'c>(&'c self, cuts: &'c Option<Cuts>) -> Result<Option<Segments<'c>>> {
        Ok(match cuts {
            None => None,
            Some(Cuts::Rows { width, height }) => Some(Pitched::dense(*width, *height)?.into()),
            Some(Cuts::Offsets(array)) => Some(Segments::dynamic_offsets(self.read(array.get())?)),
        })
    }

    /// `options`, after `set` has given them any segments.
    pub(crate) fn cut<'c, O>(
        &'c self,
        options: O,
        cuts: &'c Option<Cuts>,
        set: impl FnMut(O, Segments<'c>) -> O,
    ) -> Result<O> {
        Ok(self.segments(cuts)?.into_iter().fold(options, set))
    }

    #[expect(clippy::mut_from_ref, reason = "each buffer is new")]
    fn on_gpu(&self, extent: Range<usize>) -> Result<&mut Buffer<u8>> {
        // SAFETY: the buffer is used by this call alone. The memory outlasts its work, since either the
        // framework reuses it in this stream's order, or the queue keeps it until then.
        let buffer =
            unsafe { self.stream.local_buffer_from_raw(extent.start as u64, extent.len()) };
        Ok(self.buffers.alloc(buffer?))
    }

    fn claim(&self, array: &Array, writes: bool) -> Result<Range<usize>> {
        let (extent, mut claims) = (array.extent(), self.claims.borrow_mut());
        let device = self.stream.device();
        if !extent.is_empty() && array.memory.gpu != device.cuda_ordinal() {
            return Err(Failure::invalid(format!("an array does not lie on {device}")));
        }
        if claims.iter().any(|(other, written)| (writes || *written) && intersect(other, &extent)) {
            return Err(Failure::invalid("an output overlaps another array of the call"));
        }
        claims.push((extent.clone(), writes));
        if let Some(kept) = &self.kept {
            kept.borrow_mut().push(array.memory.clone());
        }
        Ok(extent)
    }
}

fn contiguous(array: &Array) -> Result<&Array> {
    if array.is_contiguous { Ok(array) } else { Err(Failure::invalid("an array has gaps")) }
}

/// The parts that a call treats one by one: an `Array` of offsets, or a pair `(height, width)`.
pub(crate) enum Cuts {
    Rows { height: usize, width: usize },
    Offsets(Py<Array>),
}

impl FromPyObject<'_, '_> for Cuts {
    type Error = PyErr;

    fn extract(given: Borrowed<PyAny>) -> PyResult<Self> {
        match given.cast::<Array>() {
            Ok(offsets) => Ok(Self::Offsets(offsets.to_owned().unbind())),
            Err(_) => given.extract().map(|(height, width)| Self::Rows { height, width }),
        }
    }
}
