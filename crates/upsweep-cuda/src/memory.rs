//! Device memory and pinned host memory.

use std::ptr::null_mut;
use std::sync::{Arc, Mutex, PoisonError};

use crate::abi::{DeviceAddress, Handle, PoolProperties};
use crate::driver::call;
use crate::{Attribute, Context, Result, Stream};

/// The `CUmemLocationType` of a GPU.
const ON_DEVICE: i32 = 1;

/// Allocates and frees device memory in stream order.
///
/// The pool is private, so its settings do not reach other libraries in the process. Where the
/// driver has no pools, as on some virtual GPUs, a free waits for its stream instead.
pub struct MemoryPool {
    context: Arc<Context>,
    raw: Option<Handle>,
    spare_bytes: usize,
    used_bytes: Mutex<usize>,
}

// SAFETY: the driver lets any thread use a pool, also at the same time.
unsafe impl Send for MemoryPool {}
// SAFETY: the driver does its own locking, so calls through shared references may overlap.
unsafe impl Sync for MemoryPool {}

impl MemoryPool {
    /// Creates a pool that keeps up to `spare_bytes` of freed memory for reuse.
    pub fn new(context: &Arc<Context>, spare_bytes: usize) -> Result<Self> {
        const PINNED: i32 = 1;

        let mut pool =
            Self { context: context.clone(), raw: None, spare_bytes, used_bytes: Mutex::new(0) };
        if context.attribute(Attribute::MEMORY_POOLS)? == 0 {
            return Ok(pool);
        }
        let _current = context.enter_relaxed()?;
        let properties = PoolProperties {
            allocation_type: PINNED,
            handle_types: 0,
            location_type: ON_DEVICE,
            location_id: context.device,
            reserved: [0; 9],
        };
        let mut raw = null_mut();
        // SAFETY: `raw` is writable, and `properties` has the driver's layout.
        unsafe { call!(context.driver, cuMemPoolCreate(&mut raw, &properties)) }?;
        pool.raw = Some(raw);
        pool.set_release_threshold(spare_bytes)?;
        Ok(pool)
    }

    /// At each wait, the driver takes freed memory back until the pool holds no more than this.
    fn set_release_threshold(&self, bytes: usize) -> Result<()> {
        const RELEASE_THRESHOLD: i32 = 4;
        let (Some(pool), mut bytes) = (self.raw, bytes as u64) else { return Ok(()) };
        let bytes = (&raw mut bytes).cast();
        // SAFETY: the pool is alive, and the threshold is a 64-bit integer.
        unsafe { call!(self.context.driver, cuMemPoolSetAttribute(pool, RELEASE_THRESHOLD, bytes)) }
    }

    /// The threshold also counts memory in use, so it must follow that. Otherwise a program with
    /// large buffers would have no spare memory, and would map every temporary array anew.
    fn change_use(&self, change: impl FnOnce(usize) -> usize) {
        // In steps, so that most allocations need no further call.
        let step = (self.spare_bytes / 16).max(1);
        let mut used = self.used_bytes.lock().unwrap_or_else(PoisonError::into_inner);
        let steps_before = *used / step;
        *used = change(*used);
        if *used / step != steps_before {
            // A failure costs only speed, and must not lose the allocation.
            let _ = self.set_release_threshold(*used / step * step + self.spare_bytes);
        }
    }

    /// Allocates memory, aligned to 256 bytes, for work queued on `stream` from now on.
    pub fn allocate(&self, bytes: usize, stream: &Stream) -> Result<DeviceAddress> {
        let _current = self.context.enter_relaxed()?;
        let driver = self.context.driver;
        let mut address = 0;
        // SAFETY: `address` is writable, and the handles are alive.
        unsafe {
            match self.raw {
                Some(pool) => {
                    call!(driver, cuMemAllocFromPoolAsync(&mut address, bytes, pool, stream.raw()))
                }
                None => call!(driver, cuMemAlloc_v2(&mut address, bytes)),
            }
        }?;
        self.change_use(|used| used + bytes);
        Ok(address)
    }

    /// Frees memory once `stream` has run what is queued on it.
    ///
    /// # Safety
    /// `address` must come from [`Self::allocate`] of `bytes`, and nothing may use it after that
    /// point.
    pub unsafe fn free(&self, address: DeviceAddress, bytes: usize, stream: &Stream) -> Result<()> {
        let _current = self.context.enter_relaxed()?;
        self.change_use(|used| used - bytes);
        if self.raw.is_some() {
            // SAFETY: the address is this pool's, and no work that is queued later uses it.
            return unsafe { call!(self.context.driver, cuMemFreeAsync(address, stream.raw())) };
        }
        stream.synchronize()?;
        // SAFETY: the caller vouches for the address, and its last use is over.
        unsafe { call!(self.context.driver, cuMemFree_v2(address)) }
    }

    /// Lets the kernels of `peer` use the pool's memory, or stops that. Pools ignore the setting
    /// of [`Context::set_peer_access`].
    pub fn share_with(&self, peer: &Context, shared: bool) -> Result<()> {
        const READ_WRITE: i32 = 3;
        let Some(pool) = self.raw else { return Ok(()) };
        let _current = self.context.enter_relaxed()?;
        let access = [ON_DEVICE, peer.device, if shared { READ_WRITE } else { 0 }];
        // SAFETY: the pool is alive, and `access` is one `CUmemAccessDesc`.
        unsafe { call!(self.context.driver, cuMemPoolSetAccess(pool, &access, 1)) }
    }

    /// The memory that the pool holds, in use or spare.
    pub fn held_bytes(&self) -> Result<u64> {
        const RESERVED: i32 = 5;
        let (Some(pool), mut bytes) = (self.raw, 0u64) else { return Ok(0) };
        let _current = self.context.enter_relaxed()?;
        let place = (&raw mut bytes).cast();
        // SAFETY: the pool is alive, and the attribute is a 64-bit integer.
        unsafe { call!(self.context.driver, cuMemPoolGetAttribute(pool, RESERVED, place)) }?;
        Ok(bytes)
    }

    /// Gives back to the driver all freed memory whose streams were waited for.
    pub fn trim(&self) -> Result<()> {
        let Some(pool) = self.raw else { return Ok(()) };
        let _current = self.context.enter_relaxed()?;
        // SAFETY: the pool is alive.
        unsafe { call!(self.context.driver, cuMemPoolTrimTo(pool, 0)) }
    }
}

impl Drop for MemoryPool {
    fn drop(&mut self) {
        if let Some(pool) = self.raw {
            // SAFETY: the pool is ours. The driver keeps it until its last free has run.
            unsafe { self.context.release(self.context.driver.cuMemPoolDestroy, pool) };
        }
    }
}

/// Uninitialised host memory that copy engines reach directly.
pub struct PinnedMemory {
    context: Arc<Context>,
    start: *mut u8,
}

// SAFETY: this owns its memory and hands out only a raw pointer.
unsafe impl Send for PinnedMemory {}
// SAFETY: a shared reference gives only the address.
unsafe impl Sync for PinnedMemory {}

impl PinnedMemory {
    /// Allocates and pins `bytes`.
    pub fn new(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        const EVERY_CONTEXT: u32 = 1;
        let _current = context.enter_relaxed()?;
        let mut start = null_mut();
        // SAFETY: `start` is writable.
        unsafe { call!(context.driver, cuMemHostAlloc(&mut start, bytes, EVERY_CONTEXT)) }?;
        Ok(Self { context: context.clone(), start: start.cast() })
    }

    /// The first byte.
    pub fn as_ptr(&self) -> *mut u8 {
        self.start
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and whoever queued a copy vouched for its lifetime.
        unsafe { self.context.release(self.context.driver.cuMemFreeHost, self.start.cast()) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn a_gpu_pool_keeps_spare_memory_beside_a_large_buffer() {
        const MIB: usize = 1 << 20;
        let context = Context::primary(0).unwrap();
        let stream = Stream::new(&context, 0).unwrap();
        let pool = MemoryPool::new(&context, 256 * MIB).unwrap();
        let arrays =
            [128 * MIB, 1024 * MIB].map(|bytes| (pool.allocate(bytes, &stream).unwrap(), bytes));
        let [beside_large, alone] = arrays.map(|(address, bytes)| {
            // SAFETY: the memory is this pool's, and nothing uses it.
            unsafe { pool.free(address, bytes, &stream) }.unwrap();
            stream.synchronize().unwrap();
            pool.held_bytes().unwrap() as usize / MIB
        });
        assert!(beside_large >= 1024 + 128 && alone <= 256, "{beside_large} and {alone} MiB");
    }
}
