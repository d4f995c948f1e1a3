//! From a caller's pointers to arrays that Upsweep takes.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ops::Range;
use std::slice;

use bytemuck::Pod;
use upsweep::dynamic::{AnyView, AnyViewMut};
use upsweep::{Buffer, ElementType, Stream, View, ViewMut};
use upsweep_cuda::locate;

use crate::failure::{Failure, Result};

/// The arrays of one call. Take its outputs first: an input that overlaps one is then copied.
pub struct Arrays<'a> {
    /// Where the call runs.
    pub stream: &'a Stream,
    outputs: RefCell<Vec<Range<usize>>>,
}

/// An array that a call reads.
pub struct Input<'a, T>(Memory<&'a [T], T>);

/// An array that a call writes, and may read.
pub struct Output<'a, T>(Memory<&'a mut [T], T>);

enum Memory<Slice, T> {
    Host(Slice),
    Device(Buffer<T>),
}

impl<'a> Arrays<'a> {
    /// # Safety
    /// Each pointer that this is given must be null, or have as many items as it is given with. They
    /// must stay until the call's work has run, and no two outputs may share any.
    pub unsafe fn new(stream: &'a Stream) -> Self {
        Self { stream, outputs: RefCell::default() }
    }

    /// The `len` items at `pointer`, for writing.
    pub fn output<T: Pod>(&self, pointer: *mut c_void, len: usize) -> Result<Output<'a, T>> {
        self.outputs.borrow_mut().push(addresses::<T>(pointer, len)?);
        Ok(Output(match self.on_gpu(pointer, len)? {
            Some(buffer) => Memory::Device(buffer),
            None if len == 0 => Memory::Host(&mut []),
            // SAFETY: the contract of `new`, and the pointer is aligned and not null.
            None => Memory::Host(unsafe { slice::from_raw_parts_mut(pointer.cast(), len) }),
        }))
    }

    /// The `len` items at `pointer`, as they are before the call writes anything.
    pub fn input<T: Pod>(&self, pointer: *const c_void, len: usize) -> Result<Input<'a, T>> {
        let Range { start, end } = addresses::<T>(pointer, len)?;
        let input = Input(match self.on_gpu(pointer, len)? {
            Some(buffer) => Memory::Device(buffer),
            None if len == 0 => Memory::Host(&[][..]),
            // SAFETY: as in `output`. If an output overlaps it, it is gone before that is written.
            None => Memory::Host(unsafe { slice::from_raw_parts(pointer.cast(), len) }),
        });
        if self.outputs.borrow().iter().any(|output| output.start < end && start < output.end) {
            return Ok(Input(Memory::Device(self.copy_of((&input).into())?)));
        }
        Ok(input)
    }

    /// [`Self::output`] of a type that is known at run time.
    pub fn any_output(
        &self,
        pointer: *mut c_void,
        len: usize,
        element: ElementType,
    ) -> Result<Numbers<Output<'a, u8>>> {
        Ok(Numbers(self.output(pointer, bytes_of(pointer, len, element)?)?, element))
    }

    /// [`Self::input`] of a type that is known at run time.
    pub fn any_input(
        &self,
        pointer: *const c_void,
        len: usize,
        element: ElementType,
    ) -> Result<Numbers<Input<'a, u8>>> {
        Ok(Numbers(self.input(pointer, bytes_of(pointer, len, element)?)?, element))
    }

    /// Copies `items` to `pointer`.
    pub fn store<'b, T: Pod>(&self, items: impl Into<View<'b, T>>, pointer: *mut c_void) -> Result {
        let items = items.into();
        let mut output = self.output(pointer, items.len())?;
        Ok(self.stream.copy(items.slice(..)?, &mut output)?)
    }

    /// A copy of `items` on the call's device.
    pub fn copy_of<T: Pod>(&self, items: View<T>) -> Result<Buffer<T>> {
        let mut copy = self.stream.zeros(items.len())?;
        self.stream.copy(items, &mut copy)?;
        Ok(copy)
    }

    /// The items as a buffer, unless the call takes them as host memory.
    fn on_gpu<T: Pod>(&self, pointer: *const c_void, len: usize) -> Result<Option<Buffer<T>>> {
        let Some(location) = locate(pointer)?.filter(|_| len > 0) else { return Ok(None) };
        let ordinal = self.stream.device().cuda_ordinal();
        if !location.is_shared && ordinal != Some(location.ordinal) {
            return Err(Failure::Argument("an array is on another device than the call"));
        }
        // SAFETY: the contract of `new`, and the stream's GPU reaches that address.
        let wrap = |_| unsafe { self.stream.buffer_from_raw(location.address, len) };
        Ok(ordinal.map(wrap).transpose()?)
    }
}

/// The bytes of an [`Input`] or an [`Output`], and the type of the numbers that they are.
pub struct Numbers<Bytes>(Bytes, ElementType);

impl Numbers<Input<'_, u8>> {
    /// The numbers.
    pub fn view(&self) -> AnyView<'_> {
        AnyView::from_bytes(&self.0, self.1).expect("they are whole and aligned")
    }
}

impl Numbers<Output<'_, u8>> {
    /// The numbers, for reading.
    pub fn view(&self) -> AnyView<'_> {
        AnyView::from_bytes(&self.0, self.1).expect("they are whole and aligned")
    }

    /// The numbers, for writing.
    pub fn view_mut(&mut self) -> AnyViewMut<'_> {
        AnyViewMut::from_bytes(&mut self.0, self.1).expect("they are whole and aligned")
    }
}

const MISPLACED: Failure = Failure::Argument("an array is null, or misaligned for its type");

/// A size that overflows saturates, and is refused with the array.
fn bytes_of(pointer: *const c_void, len: usize, element: ElementType) -> Result<usize> {
    let is_aligned = len == 0 || pointer.addr().is_multiple_of(element.size());
    is_aligned.then(|| len.saturating_mul(element.size())).ok_or(MISPLACED)
}

fn addresses<T>(pointer: *const c_void, len: usize) -> Result<Range<usize>> {
    if len == 0 {
        return Ok(0..0);
    }
    if pointer.is_null() || !pointer.cast::<T>().is_aligned() {
        return Err(MISPLACED);
    }
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| isize::try_from(bytes).is_ok());
    let end = bytes.and_then(|bytes| pointer.addr().checked_add(bytes));
    Ok(pointer.addr()..end.ok_or(Failure::Argument("an array's size overflows"))?)
}

impl<'a, T: Pod> From<&'a Input<'_, T>> for View<'a, T> {
    fn from(input: &'a Input<T>) -> Self {
        match &input.0 {
            Memory::Host(items) => (*items).into(),
            Memory::Device(buffer) => buffer.into(),
        }
    }
}

impl<'a, T: Pod> From<&'a Output<'_, T>> for View<'a, T> {
    fn from(output: &'a Output<T>) -> Self {
        match &output.0 {
            Memory::Host(items) => (&**items).into(),
            Memory::Device(buffer) => buffer.into(),
        }
    }
}

impl<'a, T: Pod> From<&'a mut Output<'_, T>> for ViewMut<'a, T> {
    fn from(output: &'a mut Output<T>) -> Self {
        match &mut output.0 {
            Memory::Host(items) => (&mut **items).into(),
            Memory::Device(buffer) => buffer.into(),
        }
    }
}
