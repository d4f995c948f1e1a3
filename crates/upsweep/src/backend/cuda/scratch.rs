//! A job's scratch memory, as a stack.
//!
//! The stream holds one block, which can grow only while the job holds none of it. So a job with
//! one set of arrays just takes them with [`Gpu::scratch`], and a job that keeps arrays while it
//! calls other algorithms first says what it needs in all:
//!
//! - [`Gpu::compose`] finds that out by a rehearsal, which serves any steps that can be captured.
//! - A job that waits for its own results gives [`Gpu::reserve`] its steps' bounds.
//!
//! Taking more than was reserved is an error.

use std::cell::RefCell;

use super::{Address, Gpu};
use crate::base::{Error, Result};

/// That of every array in scratch memory.
const ALIGNMENT: usize = 256;

/// What a rehearsal pretends to have. No memory lies there.
const IMAGINARY: Arena = Arena { start: 1 << 62, end: 1 << 63, is_reversed: false };

/// Scratch memory that is not taken yet. A copy stands for the same memory.
#[derive(Clone, Copy)]
pub(crate) struct Arena {
    start: Address,
    end: Address,
    is_reversed: bool,
}

impl Arena {
    /// What arrays of these sizes take up.
    pub fn bytes<const N: usize>(sizes: [usize; N]) -> usize {
        sizes.iter().map(|bytes| bytes.next_multiple_of(ALIGNMENT)).sum()
    }

    /// Takes uninitialised arrays of these sizes in bytes, one after the other.
    pub fn take<const N: usize>(&mut self, sizes: [usize; N]) -> Result<[Address; N]> {
        let (needed, left) = (Self::bytes(sizes) as Address, self.end - self.start);
        if needed > left {
            let problem =
                format!("needs {needed} bytes of scratch memory, but {left} are reserved");
            return Err(Error::invalid("by a bug in Upsweep, a step", problem));
        }
        Ok(sizes.map(|size| {
            let bytes = Self::bytes([size]) as Address;
            if self.is_reversed {
                self.end -= bytes;
                self.end
            } else {
                self.start += bytes;
                self.start - bytes
            }
        }))
    }

    /// The same memory, to be taken from its other end.
    #[cfg(any(test, feature = "text"))]
    pub fn reversed(self) -> Self {
        Self { is_reversed: !self.is_reversed, ..self }
    }
}

/// Another library's allocator of GPU memory: see
/// [`Stream::set_scratch_allocator`](crate::Stream::set_scratch_allocator).
///
/// # Safety
/// The memory must be on the stream's device, and be left to the work that is queued on that
/// stream between its allocation and its release.
pub unsafe trait ScratchAllocator: Send + Sync {
    /// The address of `bytes` bytes, aligned to 256, or `None` if there is no memory.
    fn allocate(&self, bytes: usize) -> Option<u64>;

    /// Takes memory back, while work that uses it may still be queued on the stream.
    ///
    /// # Safety
    /// It came from [`ScratchAllocator::allocate`] with this size, and is released once.
    unsafe fn release(&self, address: u64, bytes: usize);
}

/// Memory from the caller's allocator, which one job keeps.
struct Borrowed<'a> {
    allocator: &'a dyn ScratchAllocator,
    address: Address,
    bytes: usize,
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only record of that allocation.
        unsafe { self.allocator.release(self.address, self.bytes) }
    }
}

#[derive(Default)]
pub(super) struct Stack<'a> {
    /// `None` while the job holds no scratch memory.
    free: Option<Arena>,
    /// The end of the highest array in this rehearsal.
    high_water: Address,
    borrowed: Option<Borrowed<'a>>,
}

impl Gpu<'_> {
    /// Uninitialised arrays of these sizes in bytes, each aligned to 256, for the work that is
    /// queued until the job or the enclosing [`Gpu::step`] ends.
    pub fn scratch<const N: usize>(&mut self, sizes: [usize; N]) -> Result<[Address; N]> {
        let mut free = self.reserve(Arena::bytes(sizes))?;
        let arrays = free.take(sizes)?;
        self.stack.free = Some(free);
        Ok(arrays)
    }

    /// Makes sure that `bytes` more can be taken, and gives all that can.
    pub fn reserve(&mut self, bytes: usize) -> Result<Arena> {
        let bytes = bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(bytes);
        if let Some(free) = self.stack.free {
            let [start] = { free }.take([bytes])?;
            self.stack.high_water = self.stack.high_water.max(start + bytes as Address);
            return Ok(free);
        }
        let start = self.block(bytes.max(1))?;
        // Ending it here, however large the block, shows a wrong bound on every stream.
        let end = start + bytes as Address;
        Ok(*self.stack.free.insert(Arena { start, end, is_reversed: false }))
    }

    /// Runs `step`, and takes back the scratch memory that it took.
    pub fn step<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let free = self.stack.free;
        let result = step(self);
        self.stack.free = free;
        result
    }

    /// Runs `step` with `arena` as all the scratch memory that it can take.
    pub fn step_within<T>(&mut self, arena: Arena, step: impl FnOnce(&mut Self) -> T) -> T {
        self.step(|gpu| {
            gpu.stack.free = Some(arena);
            step(gpu)
        })
    }

    /// The scratch memory that `steps` need. It runs them, and drops the work that they queue.
    pub fn rehearse<T>(&mut self, steps: impl FnOnce(&mut Self) -> Result<T>) -> Result<usize> {
        let recording = self.recording.replace(RefCell::default());
        let outer = std::mem::replace(&mut self.stack.high_water, IMAGINARY.start);
        let result = self.step_within(IMAGINARY, steps);
        self.recording = recording;
        let high_water = std::mem::replace(&mut self.stack.high_water, outer);
        result.map(|_| (high_water - IMAGINARY.start) as usize)
    }

    /// Runs `steps`, which may call any algorithms that can be captured. Their rehearsal also loads
    /// their kernels and grows the signals, so nothing fails or moves once work is queued.
    pub fn compose<T>(&mut self, steps: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        if self.stack.free.is_none() {
            let bytes = self.rehearse(&steps)?;
            self.reserve(bytes)?;
        }
        steps(self)
    }

    /// The start of at least `bytes`, in place of any block that the job had.
    fn block(&mut self, bytes: usize) -> Result<Address> {
        let stream = self.stream;
        // A recording's memory must outlive the job.
        let Some(allocator) = stream.allocator.as_deref().filter(|_| self.recording.is_none())
        else {
            return Ok(self.workspace.scratch(stream, bytes)?.address);
        };
        self.stack.borrowed = None;
        let address =
            allocator.allocate(bytes).ok_or_else(|| stream.device.account.refusal(bytes))?;
        let borrowed = Borrowed { allocator, address, bytes };
        if address == 0 || !address.is_multiple_of(ALIGNMENT as Address) {
            let problem = format!("gave {address:#x}, which is null or not aligned to {ALIGNMENT}");
            return Err(Error::invalid("the scratch allocator", problem));
        }
        Ok(self.stack.borrowed.insert(borrowed).address)
    }
}

#[test]
fn an_arena_gives_aligned_arrays_from_either_end_until_they_meet() {
    let mut arena = Arena { start: 1024, end: 1024 + 5 * 256, is_reversed: false };
    assert_eq!(arena.take([1, 0, 257]).unwrap(), [1024, 1280, 1280]);
    let mut arena = arena.reversed();
    assert!(arena.take([256, 257]).unwrap_err().to_string().contains("768 bytes"));
    assert_eq!(arena.take([256, 3]).unwrap(), [2048, 1792]);
    assert!(arena.take([1]).is_err());
}
