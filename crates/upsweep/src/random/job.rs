//! The two things that a generator asks of a back end: to seed its lanes, and to fill an array.
//!
//! Neither job knows where the stream stands. That is read from the device when the job runs, so a
//! recorded fill goes on each time that it is replayed.

use std::slice;

use bytemuck::{Pod, Zeroable};

use super::options::Layout;
use super::sampler::{Sampler, Sink};
use super::{cuda, lanes, mt19937, mtgp32, philox, sobol};
use crate::Result;
use crate::cpu::{Cpu, SharedPtr};
use crate::cuda::{Address, Gpu};
use crate::runtime::Job;

/// Where a stream stands: `Header` of `header.cuh`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub seed: u64,
    /// The offset plus the items drawn, wrapping.
    pub position: u64,
    /// The same, modulo the layout's period.
    pub cursor: u64,
}

/// The `u64`s of `SharedHeader` in `header.cuh`: a [`Header`], then counters that rest at zero.
pub(super) const HEADER_WORDS: usize = 260;

/// Sets the header, and every lane that the generator has not set itself.
pub(super) struct Seed {
    pub layout: Layout,
    pub header: Header,
}

impl Job<3> for Seed {
    const NAME: &str = "seed";

    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, [header, lanes, _]: [*mut u8; 3]) -> Result<()> {
        // SAFETY: the operands are a generator's buffers, of the sizes that its layout gives.
        let lanes = unsafe {
            header.cast::<Header>().write(self.header);
            slice::from_raw_parts_mut(lanes.cast(), self.layout.lane_words())
        };
        match self.layout {
            Layout::Philox => philox::cpu::seed(self.header, lanes),
            Layout::Lanes(shape) => lanes::cpu::seed(shape, self.header, lanes),
            Layout::Mt19937 => mt19937::spread(cpu, lanes),
            Layout::Mtgp32 { .. } | Layout::Sobol(_) => {}
        }
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 3]) -> Result<()> {
        // SAFETY: as above.
        unsafe { cuda::seed(gpu, self, operands) }
    }
}

pub(super) struct Fill {
    pub layout: Layout,
    pub sampler: Sampler,
    /// The number of values, in all dimensions together.
    pub len: usize,
}

impl Fill {
    /// How far the fill moves the position.
    pub fn items(&self) -> usize {
        match self.layout {
            Layout::Lanes(_) if !lanes::keeps_spare(&self.sampler) => {
                self.len.div_ceil(self.sampler.values())
            }
            Layout::Sobol(shape) => self.len / shape.dimensions,
            _ => self.len,
        }
    }
}

impl Job<5> for Fill {
    const NAME: &str = "random fill";

    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, operands: [*mut u8; 5]) -> Result<()> {
        if self.len == 0 {
            return Ok(());
        }
        let [header, lanes, constants, table, output] = operands;
        // SAFETY: the operands are a generator's buffers, of the sizes that its layout gives, the
        // table that the sampler describes, and `len` of its values.
        unsafe {
            let header = &mut *header.cast::<Header>();
            let lanes = slice::from_raw_parts_mut(lanes.cast(), self.layout.lane_words());
            let output = SharedPtr::new(output);
            let sink = Sink::new(cpu.simd, &self.sampler, table.cast(), header, output, self.len);
            let cursor = header.cursor as usize;
            match self.layout {
                Layout::Philox => philox::cpu::fill(cpu, header.seed, cursor, lanes, &sink),
                Layout::Lanes(shape) => {
                    lanes::cpu::fill(cpu, shape, cursor, self.items(), lanes, &sink);
                }
                Layout::Mtgp32 { .. } => mtgp32::cpu::fill(cpu, cursor, lanes, &sink),
                Layout::Mt19937 => mt19937::cpu::fill(cpu, cursor, lanes, &sink),
                Layout::Sobol(shape) => {
                    let table = slice::from_raw_parts(constants.cast(), shape.dimensions);
                    sobol::cpu::fill(cpu, shape, header.position, table, &sink);
                }
            }
            header.position = header.position.wrapping_add(self.items() as u64);
            header.cursor = ((cursor + self.items()) % self.layout.period()) as u64;
        }
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 5]) -> Result<()> {
        if self.len == 0 {
            return Ok(());
        }
        // SAFETY: as above.
        unsafe { cuda::fill(gpu, self, operands) }
    }
}
