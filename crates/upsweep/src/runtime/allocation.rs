//! The memory behind a buffer, and who is using it.
//!
//! A borrow ends when a call returns, but GPU work goes on. So an allocation keeps two records:
//! *leases* for host code that is using it now (a guard, or a call that is running or being
//! queued), and a [`History`] of the work that streams have queued on it.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use smallvec::SmallVec;
use upsweep_cuda::{Lender, Module, PinnedMemory, outside_host_function};

use super::Device;
use crate::backend::cpu::HostMemory;
use crate::backend::cuda::{DeviceMemory, History};
use crate::base::account::Charge;
use crate::base::{Error, Result, lock};

#[expect(dead_code, reason = "some are held only to be dropped")]
pub(super) enum Memory {
    Host(HostMemory),
    Cuda(DeviceMemory),
    /// Host memory that a GPU reaches.
    Pinned(PinnedMemory, Charge),
    /// A module's code and globals. A launch reads the code, an empty range.
    Module(Arc<Module>),
    /// Someone else's. No graph may hold it if it is lent only for a scope.
    Foreign {
        scoped: bool,
    },
    /// Someone else's, which stays valid while its owner lives.
    Owned(Lender),
}

pub(super) struct Allocation {
    pub device: Device,
    /// The unfinished captures that write it.
    pub captures: AtomicUsize,
    memory: Memory,
    uses: Mutex<Uses>,
}

pub(super) struct Uses {
    pub history: History,
    leases: SmallVec<[Claim; 2]>,
}

impl Uses {
    /// Refuses a use of the bytes at `addresses` that conflicts with a lease.
    #[inline]
    pub fn check(
        &self,
        argument: &'static str,
        addresses: &Range<usize>,
        writes: bool,
    ) -> Result<()> {
        let overlaps =
            |held: &Range<usize>| held.start.max(addresses.start) < held.end.min(addresses.end);
        if self.leases.iter().any(|held| (held.writes || writes) && overlaps(&held.addresses)) {
            return Err(Error::InUse { argument });
        }
        Ok(())
    }
}

impl Allocation {
    pub fn new(device: &Device, memory: Memory, history: History) -> Arc<Self> {
        Arc::new(Self {
            device: device.clone(),
            captures: AtomicUsize::new(0),
            memory,
            uses: Mutex::new(Uses { history, leases: SmallVec::new() }),
        })
    }

    /// Whoever holds several of these at once must take them in the order of their addresses.
    #[inline]
    pub fn uses(&self) -> MutexGuard<'_, Uses> {
        lock(&self.uses)
    }

    /// Whether the host can address the bytes.
    pub fn is_on_host(&self) -> bool {
        self.device.is_cpu() || matches!(self.memory, Memory::Pinned(..))
    }

    pub fn is_scoped(&self) -> bool {
        matches!(self.memory, Memory::Foreign { scoped: true })
    }

    pub fn is_module(&self) -> bool {
        matches!(self.memory, Memory::Module(_))
    }

    /// Refuses the host while a capture that writes the bytes goes on: they would not yet be what
    /// the program's order suggests.
    pub fn check_not_captured(&self) -> Result<()> {
        match self.captures.load(Ordering::Relaxed) {
            0 => Ok(()),
            _ => Err(Error::not_capturable("a wait for items that the capture writes")),
        }
    }

    /// Waits for the queued work that a use by the host conflicts with.
    pub fn wait(&self, writes: bool) -> Result<()> {
        let events = self.uses().history.conflicts(writes, None)?;
        Ok(events.iter().try_for_each(|event| event.synchronize())?)
    }

    /// Claims the bytes at `addresses` until the lease drops. One that is leaked keeps them
    /// claimed, which refuses later calls but is sound.
    pub fn lease(
        &self,
        argument: &'static str,
        addresses: Range<usize>,
        writes: bool,
    ) -> Result<Lease<'_>> {
        let mut uses = self.uses();
        uses.check(argument, &addresses, writes)?;
        let claim = Claim { addresses, writes };
        uses.leases.push(claim.clone());
        Ok(Lease { allocation: self, claim })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let history = std::mem::take(&mut self.uses().history);
        match std::mem::replace(&mut self.memory, Memory::Foreign { scoped: false }) {
            Memory::Host(memory) => drop(memory),
            Memory::Cuda(memory) => outside_host_function(move || history.free(memory)),
            // The driver cannot queue the release of these.
            memory @ (Memory::Pinned(..) | Memory::Module(_)) => {
                outside_host_function(move || history.drop_after_all(memory))
            }
            Memory::Owned(owner) if self.device.is_cpu() => drop(owner),
            Memory::Owned(owner) => outside_host_function(move || history.release_later(owner)),
            Memory::Foreign { .. } => {}
        }
    }
}

#[derive(Clone, PartialEq)]
struct Claim {
    addresses: Range<usize>,
    writes: bool,
}

/// The right of host code to use part of an allocation.
pub(super) struct Lease<'a> {
    allocation: &'a Allocation,
    claim: Claim,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let leases = &mut self.allocation.uses().leases;
        if let Some(index) = leases.iter().position(|held| *held == self.claim) {
            leases.swap_remove(index);
        }
    }
}
