//! The two things that a generator asks of a back end: to seed its lanes, and to fill an array.
//!
//! Neither job knows where the stream stands. That is read from the device when the job runs, so a
//! recorded fill goes on each time that it is replayed.

use super::header::Header;
use super::options::Layout;
use super::sampler::Sink;
use super::work::{DrawValues, SeedLanes};
use super::{cuda, lanes, mt19937, mtgp32, philox, sobol};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::runtime::Job;

impl Job<3> for SeedLanes {
    const NAME: &str = "seed";

    fn run_on_cpu(&self, cpu: &mut Cpu, [header, lanes, _]: [HostArray; 3]) -> Result<()> {
        *Header::within(header.write()) = self.header;
        let lanes = &mut lanes.write()[..self.layout.lane_words()];
        match self.layout {
            Layout::Philox => lanes.fill(0),
            Layout::Lanes(shape) => lanes::cpu::seed(shape, self.header.seed, lanes),
            Layout::Mt19937 => mt19937::spread(cpu, lanes),
            Layout::Mtgp32 { .. } | Layout::Sobol(_) => {}
        }
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 3]) -> Result<()> {
        // SAFETY: the operands are a generator's own, of the sizes that its layout gives.
        unsafe { cuda::seed(gpu, self, operands) }
    }
}

impl DrawValues {
    /// Moves past whatever comes before the fill's first value.
    fn prepare_on_cpu(&self, header: &mut Header, lanes: &mut [u32]) {
        if header.owed == Header::OFFSET {
            header.owed = Header::NOTHING;
            let values = u128::from(header.position) * self.item_values as u128;
            match self.layout {
                Layout::Philox => philox::cpu::skip(&self.sampler, values, header, lanes),
                Layout::Lanes(shape) => {
                    lanes::cpu::skip(shape, &self.sampler, values, header, lanes)
                }
                _ => unreachable!("no other engine owes an offset"),
            }
        } else if matches!(self.layout, Layout::Philox) {
            philox::cpu::end_group(self.group_ends, header, lanes);
        }
    }
}

impl Job<5> for DrawValues {
    const NAME: &str = "random fill";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; 5]) -> Result<()> {
        let [header, lanes, constants, table, output] = operands;
        let header = Header::within(header.write());
        let lanes = &mut lanes.write()[..self.layout.lane_words()];
        self.prepare_on_cpu(header, lanes);
        let drops_first = header.owed == Header::HALF_A_PAIR;
        let items = self.items(drops_first);
        if self.has_last_point && header.position.saturating_add(items as u64) > 1 << 32 {
            return Err(sobol::EXHAUSTED.into());
        }
        let sink =
            Sink::new(cpu.simd, &self.sampler, table.read(), header, output.write(), self.len);
        let cursor = header.cursor as usize;
        match self.layout {
            _ if self.len == 0 => {}
            Layout::Philox => philox::cpu::fill(cpu, header.seed, cursor, lanes, &sink),
            Layout::Lanes(shape) => {
                lanes::cpu::fill(cpu, shape, cursor..cursor + items, drops_first, lanes, &sink);
            }
            Layout::Mtgp32 { .. } => mtgp32::cpu::fill(cpu, cursor, lanes, &sink),
            Layout::Mt19937 => mt19937::cpu::fill(cpu, cursor, lanes, &sink),
            Layout::Sobol(shape) => {
                let table = &constants.read()[..shape.dimensions];
                sobol::cpu::fill(cpu, shape, header.position, table, &sink);
            }
        }
        header.advance(items, self.layout.period());
        (header.last_draw, header.owed) = (self.sampler.draw().code(), Header::NOTHING);
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 5]) -> Result<()> {
        // SAFETY: the operands are a generator's own, of the sizes that its layout gives.
        unsafe { cuda::fill(gpu, self, operands) }
    }
}
