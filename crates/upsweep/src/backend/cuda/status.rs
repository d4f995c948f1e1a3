//! The word through which kernels report bad data.
//!
//! It lies in pinned memory, so a wait reads it for free. Words are reused without waiting for the
//! kernels that may still write them; a report carries its owner's number, so a late one is ignored.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use bytemuck::Zeroable;
use upsweep_cuda::PinnedMemory;

use super::{Address, CudaDevice};
use crate::base::error::Fault;
use crate::base::{Result, lock, mirrored};

const PAGE_BYTES: usize = 4096;
/// A report has the fault in its low bits, then an index, and then as much of its owner as fits.
const FAULT_BITS: u32 = 6;
const INDEX_BITS: u32 = 36;

/// The faults that kernels have been given. A report has one more than its fault's place here, since
/// zero stands for none.
static FAULTS: [OnceLock<Fault>; (1 << FAULT_BITS) - 1] = [const { OnceLock::new() }; _];

mirrored! {
    /// `Status` of `status.cuh`.
    #[derive(Zeroable)]
    pub(crate) struct Status {
        address: Address,
        word: u64,
    }
}

/// A device's words.
#[derive(Default)]
pub(super) struct StatusPages(Mutex<Pages>);

#[derive(Default)]
struct Pages {
    pages: Vec<PinnedMemory>,
    idle: Vec<usize>,
    owners: u64,
}

pub(crate) struct StatusWord {
    device: Arc<CudaDevice>,
    address: usize,
    owner: u64,
}

impl StatusWord {
    pub(super) fn new(device: &Arc<CudaDevice>) -> Result<Self> {
        let mut pages = lock(&device.status_pages.0);
        pages.owners += 1;
        let address = match pages.idle.pop() {
            Some(address) => address,
            None => {
                let page = PinnedMemory::new(&device.context, PAGE_BYTES)?;
                // SAFETY: the page is new, and has this size.
                unsafe { page.as_ptr().write_bytes(0, PAGE_BYTES) };
                let first = page.as_ptr().expose_provenance();
                pages.idle.extend((first..first + PAGE_BYTES).step_by(size_of::<u64>()).skip(1));
                pages.pages.push(page);
                first
            }
        };
        Ok(Self { device: device.clone(), address, owner: pages.owners })
    }

    pub(super) fn for_reporting(&self, fault: Fault) -> Status {
        let place = FAULTS.iter().position(|known| *known.get_or_init(|| fault) == fault);
        let number = place.expect("FAULT_BITS can number every fault") as u64 + 1;
        let word = self.owner << (FAULT_BITS + INDEX_BITS) | number;
        Status { address: self.address as Address, word }
    }

    /// Gives the fault that was reported, once.
    pub(super) fn take(&self) -> Result<()> {
        // SAFETY: the word is aligned, lives as long as the device, and is only used atomically.
        let word =
            unsafe { AtomicU64::from_ptr(std::ptr::with_exposed_provenance_mut(self.address)) };
        let report = word.swap(0, Ordering::Relaxed);
        let index = report >> FAULT_BITS & ((1 << INDEX_BITS) - 1);
        let number = report as usize & ((1 << FAULT_BITS) - 1);
        let fault = number.checked_sub(1).and_then(|place| FAULTS[place].get());
        fault
            .filter(|&&fault| self.for_reporting(fault).word | index << FAULT_BITS == report)
            .map_or(Ok(()), |fault| Err(fault.at(index as usize)))
    }
}

impl Drop for StatusWord {
    fn drop(&mut self) {
        lock(&self.device.status_pages.0).idle.push(self.address);
    }
}
