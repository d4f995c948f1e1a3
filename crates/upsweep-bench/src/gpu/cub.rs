//! CUB, the peer of the scans, reductions and sorts: the Rust side of `peers/cub.cu`.

use std::ffi::c_int;
use std::path::Path;

use anyhow::Result;
use upsweep::{Buffer, Element};

use super::Gpu;
use super::harness::{Address, RawStream};
use super::library::{Library, Status};
use crate::case::Peer;
use crate::timing::Heat;

/// Two releases, because neither is the faster in every case.
pub struct Cub {
    releases: [Release; 2],
}

struct Release {
    name: String,
    library: Library,
}

impl Cub {
    pub fn open(folder: &Path, ordinal: usize) -> Result<Self> {
        let open = |file| Release::open(&folder.join(file), ordinal);
        Ok(Self { releases: [open("libcub_toolkit.so")?, open("libcub_recent.so")?] })
    }
}

impl Release {
    fn open(path: &Path, ordinal: usize) -> Result<Self> {
        let library = Library::open(path, ordinal)?;
        // SAFETY: this is the signature in cub.cu.
        let version = unsafe { library.function::<extern "C" fn() -> c_int>("cub_version") }?();
        let name = format!("CUB {}.{}.{}", version / 100_000, version / 100 % 1000, version % 100);
        Ok(Self { name, library })
    }
}

/// The arrays that a routine reads and writes.
#[derive(Clone, Copy)]
pub struct Operands {
    input: Address,
    output: Address,
    values_input: Address,
    values_output: Address,
    length: usize,
    segment_count: usize,
    segment_offsets: Address,
}

impl Operands {
    pub fn new<T: Element, U: Element>(input: &Buffer<T>, output: &Buffer<U>) -> Self {
        let (length, input, output) = (input.len(), input.raw_address(), output.raw_address());
        Self {
            input,
            output,
            values_input: 0,
            values_output: 0,
            length,
            segment_count: 0,
            segment_offsets: 0,
        }
    }

    pub fn with_values<V: Element, W: Element>(
        self,
        input: &Buffer<V>,
        output: &Buffer<W>,
    ) -> Self {
        Self { values_input: input.raw_address(), values_output: output.raw_address(), ..self }
    }

    pub fn with_segments(self, offsets: &Buffer<u32>) -> Self {
        Self { segment_count: offsets.len() - 1, segment_offsets: offsets.raw_address(), ..self }
    }
}

/// Mirrors `Call` in cub.cu.
#[repr(C)]
struct Call {
    scratch: Address,
    scratch_bytes: usize,
    input: Address,
    output: Address,
    values_input: Address,
    values_output: Address,
    stream: RawStream,
    length: u32,
    segment_count: u32,
    segment_offsets: Address,
}

impl Gpu {
    /// Runs a routine of cub.cu once, for its answer.
    ///
    /// # Safety
    ///
    /// The operands must be live buffers of this stream, of the types and lengths that the routine
    /// expects.
    pub(super) unsafe fn run_cub(&self, routine: &str, operands: Operands) -> Result<()> {
        // SAFETY: the caller's promise.
        let mut sample = unsafe { self.sampler(&self.cub.releases[0], routine, operands) }?;
        sample().map(drop)
    }

    /// The fastest of `routines` over both releases. `restore` runs before each sample, untimed.
    ///
    /// # Safety
    ///
    /// As for [`Self::run_cub`], for each routine.
    pub(super) unsafe fn time_cub(
        &self,
        routines: &[&str],
        operands: Operands,
        mut restore: impl FnMut() -> upsweep::Result<()>,
    ) -> Result<Peer> {
        let mut heat = Heat::default();
        for release in &self.cub.releases {
            for routine in routines {
                // SAFETY: the caller's promise.
                let mut sample = unsafe { self.sampler(release, routine, operands) }?;
                heat.enter(&release.name, || {
                    restore()?;
                    sample()
                })?;
            }
        }
        heat.winner()
    }

    /// Allocates a routine's scratch, and returns a closure that times one run.
    ///
    /// # Safety
    ///
    /// As for [`Self::run_cub`], for as long as the closure lives.
    unsafe fn sampler(
        &self,
        Release { library, .. }: &Release,
        routine: &str,
        operands: Operands,
    ) -> Result<impl FnMut() -> Result<f64>> {
        // SAFETY: every routine of cub.cu has this signature.
        let routine: unsafe extern "C" fn(&mut Call) -> Status =
            unsafe { library.function(routine) }?;
        let Operands { input, output, values_input, values_output, length, .. } = operands;
        let mut call = Call {
            scratch: 0,
            scratch_bytes: 0,
            input,
            output,
            values_input,
            values_output,
            stream: self.raw_stream()?,
            length: length.try_into()?,
            segment_count: operands.segment_count.try_into()?,
            segment_offsets: operands.segment_offsets,
        };
        // SAFETY: without scratch, a routine only reports how much it needs.
        library.check(unsafe { routine(&mut call) })?;
        let scratch = self.stream.zeros::<u8>(call.scratch_bytes.max(1))?;
        Ok(move || {
            call.scratch = scratch.raw_address();
            // SAFETY: the closure owns the scratch, the caller vouches for the operands, and the
            // clock waits for the work.
            self.clock(|| library.check(unsafe { routine(&mut call) }))
        })
    }
}
