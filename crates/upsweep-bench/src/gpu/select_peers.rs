//! CUB 3.6, the peer of selection and merging: the Rust side of `peers/select.cu`.

use anyhow::Result;
use upsweep::{Buffer, Element};

use super::Gpu;
use super::harness::{Address, RawStream};
use super::library::Status;
use crate::case::Peer;
use crate::timing::Heat;

/// Mirrors `Call` in select.cu.
#[repr(C)]
pub struct Call {
    scratch: Address,
    scratch_bytes: usize,
    keys: Address,
    second: Address,
    output: Address,
    stream: RawStream,
    length: u32,
    pub count: u32,
}

impl Gpu {
    pub(super) fn selection_call<K: Element>(
        &self,
        keys: &Buffer<K>,
        second: Option<&Buffer<u32>>,
        output: &Buffer<K>,
    ) -> Result<Call> {
        Ok(Call {
            scratch: 0,
            scratch_bytes: 0,
            keys: keys.raw_address(),
            second: second.map_or(0, Buffer::raw_address),
            output: output.raw_address(),
            stream: self.raw_stream()?,
            length: keys.len().try_into()?,
            count: 0,
        })
    }

    /// The fastest of `routines`, which leave their answer in the call's arrays.
    ///
    /// # Safety
    ///
    /// The arrays must be live buffers of this stream, of the types and lengths that each routine
    /// expects.
    pub(super) unsafe fn time_selection_peer(
        &self,
        name: &str,
        routines: &[String],
        call: &mut Call,
    ) -> Result<Peer> {
        let (library, mut heat) = (&self.selection_peers, Heat::default());
        for routine in routines {
            // SAFETY: every routine of select.cu has this signature.
            let routine: unsafe extern "C" fn(&mut Call) -> Status =
                unsafe { library.function(routine) }?;
            call.scratch = 0;
            // SAFETY: without scratch, a routine only reports how much it needs.
            library.check(unsafe { routine(call) })?;
            let scratch = self.stream.zeros::<u8>(call.scratch_bytes.max(1))?;
            call.scratch = scratch.raw_address();
            // SAFETY: the caller vouches for the arrays, and the clock waits for the work.
            heat.enter(name, || self.clock(|| library.check(unsafe { routine(call) })))?;
        }
        heat.winner()
    }
}
