//! The one path from a job to a back end. It checks devices, takes leases, orders streams, stages
//! host memory, and diverts the job to a graph during a capture.

use std::sync::Arc;

use smallvec::SmallVec;
use upsweep_cuda::Capture;

use super::allocation::Lease;
use super::graph::Node;
use super::stream::Queue;
use super::{Job, Operand, Stream};
use crate::backend::cuda::{Address, CudaStream, DeviceMemory, Gpu};
use crate::base::{Error, Result};

pub(super) type Leases<'a> = SmallVec<[Lease<'a>; 4]>;

impl Stream {
    /// Runs, queues or records `job`, which must have been made for these `operands`.
    #[inline]
    pub(crate) fn submit<const N: usize, J: Job<N>>(
        &self,
        job: J,
        operands: [Operand; N],
    ) -> Result<()> {
        self.submit_list(job, &operands)
    }

    /// The same for a job that takes the addresses of only the first `N` operands.
    #[inline]
    pub(super) fn submit_list<const N: usize, J: Job<N>>(
        &self,
        job: J,
        operands: &[Operand],
    ) -> Result<()> {
        let mut leases = Leases::new();
        self.admit(operands, J::TAKES_ANY_MEMORY, &mut leases)?;
        match &self.queue {
            Queue::Cpu(cpu) => {
                // SAFETY: borrows and leases keep the operands ours until this returns.
                let arrays = std::array::from_fn(|index| unsafe { operands[index].on_host() });
                cpu.run(|cpu| job.run_on_cpu(cpu, arrays))
            }
            Queue::Cuda(cuda) => {
                submit_to_cuda(cuda, operands, !J::TAKES_ANY_MEMORY, &|gpu, addresses| {
                    // SAFETY: the work is ordered with all other use of these addresses.
                    unsafe { job.run_on_cuda(gpu, std::array::from_fn(|index| addresses[index])) }
                })
            }
            Queue::Recording(recording) => recording.append(Node::of_job(job, operands)?),
        }
    }

    /// Checks the operands' devices, and claims those that are in buffers.
    #[inline]
    pub(super) fn admit<'a>(
        &self,
        operands: &[Operand<'a>],
        any_device: bool,
        leases: &mut Leases<'a>,
    ) -> Result<()> {
        for operand in operands {
            let Some(owner) = operand.region.owner else { continue };
            if !any_device {
                self.device().check_owns(operand.name, &owner.device)?;
            }
            if operand.region.bytes > 0 {
                leases.extend(operand.region.lease(operand.name, operand.writes)?);
            }
        }
        Ok(())
    }
}

type Enqueue<'a> = dyn Fn(&mut Gpu, &[Address]) -> Result<()> + 'a;

fn submit_to_cuda(
    cuda: &CudaStream,
    operands: &[Operand],
    staged: bool,
    enqueue: &Enqueue,
) -> Result<()> {
    let mut gpu = cuda.context()?;
    let mut addresses: SmallVec<[_; 16]> =
        operands.iter().map(|operand| operand.region.address()).collect();
    if let Some(capture) = cuda.timeline.stream.capture()? {
        return join_capture(cuda, &capture, operands, &|gpu| enqueue(gpu, &addresses));
    }
    let keeps_inputs = || !operands.iter().any(|operand| operand.reads && operand.writes);
    let enqueue: &Enqueue = &|gpu, addresses| gpu.run(&|gpu| enqueue(gpu, addresses), keeps_inputs);
    if !operands.iter().any(needs_the_host) {
        return in_order(cuda, operands, || enqueue(&mut gpu, &addresses));
    }
    let result = in_order(cuda, operands, || match staged {
        true => run_staged(&mut gpu, operands, &mut addresses, enqueue),
        false => enqueue(&mut gpu, &addresses),
    });
    drop(gpu);
    // Host memory is ours only until this returns.
    result.and(cuda.synchronize()).and_then(|()| cuda.take_fault())
}

fn needs_the_host(operand: &Operand) -> bool {
    operand.region.bytes > 0 && operand.region.is_pageable()
}

/// Queues `work` behind what its operands conflict with, and notes it as their latest use. The
/// caller holds the stream's context.
#[inline]
fn in_order(
    cuda: &CudaStream,
    operands: &[Operand],
    work: impl FnOnce() -> Result<()>,
) -> Result<()> {
    hold_back(cuda, operands)?;
    let result = work();
    // Work that failed may have been queued in part.
    note_use(cuda, operands);
    result
}

pub(super) fn hold_back(cuda: &CudaStream, operands: &[Operand]) -> Result<()> {
    for operand in operands {
        if let Some(owner) = operand.region.owner {
            owner.uses().history.hold_back(&cuda.timeline, operand.is_exclusive())?;
        }
    }
    Ok(())
}

pub(super) fn note_use(cuda: &CudaStream, operands: &[Operand]) {
    let sequence = cuda.timeline.advance();
    for operand in operands {
        // Work on the CPU's memory is over when its call returns.
        if let Some(owner) = operand.region.owner.filter(|owner| !owner.device.is_cpu()) {
            owner.uses().history.record(&cuda.timeline, sequence, operand.is_exclusive());
        }
    }
}

/// Queues a job, with a copy on the GPU standing in for each host slice.
fn run_staged(
    gpu: &mut Gpu,
    operands: &[Operand],
    addresses: &mut [Address],
    enqueue: &Enqueue,
) -> Result<()> {
    let slices = operands.iter().filter(|operand| operand.is_host_slice());
    let staged: usize = slices.map(|operand| operand.region.bytes).sum();
    let mut copies: Vec<(&Operand, DeviceMemory)> = Vec::new();
    for (operand, address) in operands.iter().zip(&mut *addresses) {
        if operand.is_host_slice() {
            let copy = gpu
                .stream
                .allocate(operand.region.bytes)
                .map_err(|error| error.needing(|_| staged))?;
            *address = copy.address;
            copies.push((operand, copy));
        }
    }
    for (Operand { region, .. }, copy) in copies.iter().filter(|(operand, _)| operand.reads) {
        // SAFETY: both arrays have this size, and the caller waits before the borrow ends.
        unsafe { gpu.upload(region.address(), copy.address, region.bytes) }?;
    }
    enqueue(gpu, addresses).map_err(|error| error.needing(|scratch| staged + scratch))?;
    if copies.iter().any(|(operand, _)| operand.writes) {
        // What a kernel has left unwritten holds the data of earlier calls.
        gpu.check_outputs()?;
    }
    for (Operand { region, .. }, copy) in copies.iter().filter(|(operand, _)| operand.writes) {
        // SAFETY: both have this size, and the mutable borrow lasts until the caller has waited.
        unsafe { gpu.download(copy.address, region.address(), region.bytes) }?;
    }
    Ok(())
}

/// Adds a job to a capture that the caller began through the driver.
#[cold]
fn join_capture(
    cuda: &CudaStream,
    capture: &Capture,
    operands: &[Operand],
    job: &dyn Fn(&mut Gpu) -> Result<()>,
) -> Result<()> {
    if let Some(operand) = operands.iter().find(|operand| needs_the_host(operand)) {
        return Err(operand.host_memory_refusal());
    }
    let mut kept = Vec::new();
    for operand in operands {
        let Some(owner) = operand.region.owner else { continue };
        // Their graph cannot wait for our other streams, so the host does.
        let events =
            owner.uses().history.conflicts(operand.is_exclusive(), Some(&cuda.timeline))?;
        events.iter().try_for_each(|event| event.synchronize())?;
        kept.push(Arc::clone(owner));
    }
    // SAFETY: whoever captures through the driver answers for the order of the replays.
    unsafe { cuda.join(capture, job, Box::new(kept)) }
}

impl Operand<'_> {
    pub(super) fn host_memory_refusal(&self) -> Error {
        Error::not_capturable(format!("{}, which is ordinary host memory,", self.name))
    }
}
