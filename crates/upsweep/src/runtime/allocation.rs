//! The memory behind a buffer, and who is using it.
//!
//! A borrow ends when a call returns, but GPU work goes on. So an allocation keeps two records:
//! *leases* for host code that is using it now (a guard, or a call that is running or being
//! queued), and a [`History`] of the work that streams have queued on it.

use std::ops::Range;
use std::sync::Mutex;

use super::{Device, lock};
use crate::cpu::HostMemory;
use crate::cuda::{DeviceMemory, History};
use crate::{Error, Result};

pub(super) enum Memory {
    Host(HostMemory),
    Cuda(DeviceMemory),
}

pub(super) struct Allocation {
    pub device: Device,
    pub history: Mutex<History>,
    memory: Memory,
    leases: Mutex<Vec<Claim>>,
}

impl Allocation {
    pub fn new(device: Device, memory: Memory) -> Self {
        let history = match &memory {
            Memory::Host(_) => History::default(),
            Memory::Cuda(memory) => History::starting_at(memory),
        };
        Self { device, history: Mutex::new(history), memory, leases: Mutex::default() }
    }

    /// The address of the first byte, in the device's address space.
    pub fn start(&self) -> *mut u8 {
        match &self.memory {
            Memory::Host(memory) => memory.as_ptr(),
            Memory::Cuda(memory) => std::ptr::without_provenance_mut(memory.address as usize),
        }
    }

    pub fn is_on_host(&self) -> bool {
        matches!(self.memory, Memory::Host(_))
    }

    /// Claims the bytes at `addresses` until the lease drops. One that is leaked keeps them
    /// claimed, which refuses later calls but is sound.
    pub fn lease(
        &self,
        argument: &'static str,
        addresses: Range<usize>,
        writes: bool,
    ) -> Result<Lease<'_>> {
        let claim = Claim { addresses, writes };
        let mut leases = lock(&self.leases);
        if leases.iter().any(|held| held.conflicts_with(&claim)) {
            return Err(Error::InUse { argument });
        }
        leases.push(claim.clone());
        Ok(Lease { allocation: self, claim })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Memory::Cuda(memory) = &mut self.memory {
            lock(&self.history).defer_free(memory);
        }
    }
}

#[derive(Clone, PartialEq)]
struct Claim {
    addresses: Range<usize>,
    writes: bool,
}

impl Claim {
    fn conflicts_with(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.addresses, &other.addresses);
        (self.writes || other.writes) && ours.start.max(theirs.start) < ours.end.min(theirs.end)
    }
}

/// The right of host code to use part of an allocation.
pub(super) struct Lease<'a> {
    allocation: &'a Allocation,
    claim: Claim,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut leases = lock(&self.allocation.leases);
        if let Some(index) = leases.iter().position(|held| *held == self.claim) {
            leases.swap_remove(index);
        }
    }
}
