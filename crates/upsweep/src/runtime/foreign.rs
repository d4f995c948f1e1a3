//! Borrowing other libraries' contexts, streams and memory, and lending ours.

use std::ffi::c_void;

use bytemuck::Pod;
use upsweep_cuda::Lender;

use super::allocate::byte_count;
use super::allocation::{Allocation, Memory};
use super::device::Backend;
use super::stream::{Eager, Queue};
use super::submit::{Leases, hold_back, note_use};
use super::{Buffer, Device, Operand, Stream, View, ViewMut};
use crate::backend::cuda::{CudaDevice, CudaStream, History};
use crate::base::{Error, Result};

impl Device {
    /// The GPU of a `CUcontext`, such as one from `cuCtxCreate`. For a primary context this is
    /// [`Device::cuda`]. No call changes which context is current.
    ///
    /// # Safety
    /// The context must outlive the device, all that is made on it, and all memory that its
    /// streams have used.
    ///
    /// ```
    /// # use upsweep::Device;
    /// let Ok(gpu) = Device::cuda(0) else { return Ok(()) };
    /// let theirs = gpu.stream()?;
    /// let mut items = theirs.zeros::<u32>(4)?;
    /// let loan = theirs.lend_mut(&mut items)?;
    ///
    /// // Here Upsweep itself plays the other library.
    /// // SAFETY: the context, the stream and the memory outlive what wraps them.
    /// let (ours, mut wrapped) = unsafe {
    ///     let device = Device::from_raw_context(gpu.raw_context().unwrap())?;
    ///     let ours = device.stream_from_raw(theirs.raw_handle().unwrap())?;
    ///     let wrapped = ours.buffer_from_raw(loan.address(), 4)?;
    ///     (ours, wrapped)
    /// };
    /// ours.fill(&mut wrapped, 7u32)?;
    /// drop((wrapped, loan));
    /// assert_eq!(items.to_vec()?, [7; 4]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub unsafe fn from_raw_context(context: *mut c_void) -> Result<Self> {
        if context.is_null() {
            return Err(Error::invalid("context", "is null"));
        }
        // SAFETY: the context outlives the device, so nothing need keep it alive.
        unsafe { CudaDevice::borrow(context, Box::new(())) }.map(Self::of_gpu)
    }

    /// The `CUcontext`; `None` on the CPU.
    pub fn raw_context(&self) -> Option<*mut c_void> {
        self.gpu("a context").ok().map(|gpu| gpu.context.raw())
    }

    /// A stream that queues its work on a `CUstream` of this device, the default streams included.
    ///
    /// While the caller captures that `CUstream` through the driver, calls join the capture. The
    /// caller's graph then keeps their buffers and scratch memory alive, but Upsweep does not see
    /// its launches, so the caller must order other use of those buffers with them.
    ///
    /// # Safety
    /// The `CUstream` must outlive every call on the result. A per-thread default stream must be
    /// used from one thread only.
    pub unsafe fn stream_from_raw(&self, stream: *mut c_void) -> Result<Stream> {
        // SAFETY: the stream outlives each call, so nothing need keep it alive.
        unsafe { self.borrow_stream(stream, Box::new(())) }
    }

    /// # Safety
    /// As for [`Device::stream_from_raw`], if `lender` does not see to that.
    pub(super) unsafe fn borrow_stream(&self, raw: *mut c_void, lender: Lender) -> Result<Stream> {
        let Backend::Cuda(gpu, target) = &self.0 else {
            return Err(Error::not_on_cpu("a raw stream"));
        };
        // SAFETY: a borrowed stream is used only during calls: see `Timeline`.
        let stream = unsafe { upsweep_cuda::Stream::borrowed(&gpu.context, raw, lender) }?
            .ok_or_else(|| Error::invalid("stream", format!("is not of the context of {self}")))?;
        Stream::new(self, Queue::Cuda(CudaStream::new(gpu, *target, stream)?))
    }
}

impl Stream {
    /// The `CUstream`, for queuing other libraries' work in order with ours; `None` on the CPU and
    /// for a [`Capture`](super::graph::Capture). It is valid while this stream lives.
    pub fn raw_handle(&self) -> Option<*mut c_void> {
        match &self.queue {
            Queue::Cuda(cuda) => Some(cuda.timeline.stream.raw()),
            _ => None,
        }
    }

    /// A buffer over `len` items of someone else's memory on this stream's device, which is not
    /// freed when it drops. Its first use comes after the work queued on this stream so far. To
    /// give the memory back in the order of a stream, [lend](Stream::lend_mut) it there.
    ///
    /// # Safety
    /// The items must be initialised. They must stay valid, and be used by others only on loan,
    /// until the buffer and all graphs that hold it are gone and their work has run.
    pub unsafe fn buffer_from_raw<T: Pod>(&self, address: u64, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the items outlast the buffer and its work, so nothing need keep them alive.
        unsafe { self.borrow_memory(address, len, Memory::Foreign { scoped: false }) }
    }

    /// [`Stream::buffer_from_raw`] for memory that no other stream will use. On a borrowed stream that
    /// saves recording an event, which would show in the time of a small call.
    ///
    /// # Safety
    /// As for [`Stream::buffer_from_raw`]. The buffer may be used only by calls on this stream.
    ///
    /// ```
    /// # let stream = upsweep::Device::best().stream()?;
    /// let theirs = stream.upload(&[3u32, 1, 2])?;
    /// // SAFETY: `theirs` outlives the sum, which waits, and nothing else uses the items.
    /// let ours = unsafe { stream.local_buffer_from_raw::<u32>(theirs.raw_address(), 3) }?;
    /// assert_eq!(upsweep::reduce::all(&stream, &ours, upsweep::Op::Add)?, 6);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub unsafe fn local_buffer_from_raw<T: Pod>(
        &self,
        address: u64,
        len: usize,
    ) -> Result<Buffer<T>> {
        let memory = Memory::Foreign { scoped: false };
        // SAFETY: the items outlast the buffer and its work, which this stream's order puts behind theirs.
        unsafe { self.wrap(address, len, memory, History::default()) }
    }

    /// [`Stream::buffer_from_raw`] for memory that `owner` keeps valid, such as a framework's tensor.
    /// It is dropped once the buffer and all graphs that hold it are gone and their work has run.
    /// Dropping the buffer does not wait for that, so `owner` may be dropped on another thread.
    ///
    /// # Safety
    /// The items must be initialised. While `owner` lives they must stay valid, and others may use
    /// them only on loan, or behind all of our work on them.
    ///
    /// ```
    /// # let stream = upsweep::Device::best().stream()?;
    /// // Here Upsweep itself plays the other library.
    /// let theirs = stream.upload(&[3u32, 1, 2])?;
    /// // SAFETY: `theirs` keeps the items valid, and nothing else uses them.
    /// let ours = unsafe { stream.buffer_from_owner::<u32>(theirs.raw_address(), 3, theirs) }?;
    /// assert_eq!(ours.to_vec()?, [3, 1, 2]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub unsafe fn buffer_from_owner<T: Pod>(
        &self,
        address: u64,
        len: usize,
        owner: impl Send + Sync + 'static,
    ) -> Result<Buffer<T>> {
        // SAFETY: the allocation keeps `owner`, and with it the items, until their last use has run.
        unsafe { self.borrow_memory(address, len, Memory::Owned(Box::new(owner))) }
    }

    /// # Safety
    /// As for [`Stream::buffer_from_raw`].
    pub(super) unsafe fn borrow_memory<T: Pod>(
        &self,
        address: u64,
        len: usize,
        memory: Memory,
    ) -> Result<Buffer<T>> {
        let history = match self.eager()? {
            Some(Eager::Cuda(cuda)) => History::starting_on(cuda),
            _ => History::default(),
        };
        // SAFETY: the caller vouches for the items, and their history has all the work queued so far.
        unsafe { self.wrap(address, len, memory, history) }
    }

    /// # Safety
    /// As for [`Stream::buffer_from_raw`]. `history` must have the earlier work that a use could pass.
    unsafe fn wrap<T: Pod>(
        &self,
        address: u64,
        len: usize,
        memory: Memory,
        history: History,
    ) -> Result<Buffer<T>> {
        let (bytes, alignment) = (byte_count::<T>(len)?, align_of::<T>() as u64);
        let address = if bytes == 0 { alignment } else { address };
        if address == 0
            || !address.is_multiple_of(alignment)
            || address.checked_add(bytes as u64).is_none()
        {
            let problem =
                format!("{address:#x} cannot start {len} items aligned to {alignment} bytes");
            return Err(Error::invalid("address", problem));
        }
        let allocation = Allocation::new(self.device(), memory, history);
        // SAFETY: the address is aligned and not null, and the items are valid while the allocation
        // lives.
        Ok(unsafe { Buffer::within(allocation, address, len) })
    }

    /// Lends `items` to another library, to be read by work that it queues on this stream before
    /// the loan drops. That work is then ordered with all other use of them, as ours is.
    pub fn lend<'a, T: Pod>(&'a self, items: impl Into<View<'a, T>>) -> Result<Loan<'a>> {
        Loan::new(self, Operand::read("items", items.into()))
    }

    /// [`Stream::lend`] for work that also writes.
    pub fn lend_mut<'a, T: Pod>(&'a self, items: impl Into<ViewMut<'a, T>>) -> Result<Loan<'a>> {
        Loan::new(self, Operand::update("items", items.into()))
    }
}

/// Another library's right to queue work on a view: see [`Stream::lend`].
#[must_use = "the work must be queued before the loan drops"]
pub struct Loan<'a> {
    queue: Eager<'a>,
    operand: Operand<'a>,
    _leases: Leases<'a>,
}

impl<'a> Loan<'a> {
    fn new(stream: &'a Stream, operand: Operand<'a>) -> Result<Self> {
        let (queue, mut leases) = (stream.eager_for("a loan")?, Leases::new());
        if operand.is_host_slice() {
            stream.device().check_owns(operand.name, &Device::cpu())?;
        }
        stream.admit(&[operand], false, &mut leases)?;
        if let Eager::Cuda(cuda) = queue {
            hold_back(cuda, &[operand])?;
        }
        Ok(Self { queue, operand, _leases: leases })
    }

    /// The address of the first item: a `CUdeviceptr` on a GPU.
    pub fn address(&self) -> u64 {
        self.operand.region.address()
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if let Eager::Cuda(cuda) = self.queue {
            // Uses must be noted in the order of their numbers, which the stream's lock sees to.
            let _turn = cuda.context();
            note_use(cuda, &[self.operand]);
        }
    }
}
