//! A quasi-random fill in [`Ordering::ByPoint`](super::Ordering::ByPoint). Each point of a dimension follows
//! from the one before, so they are drawn by dimension into scratch memory, and then transposed.

use super::work::DrawValues;
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::primitives::axis::Layout;
use crate::primitives::axis::copy::StridedCopy;
use crate::runtime::Job;

pub(super) struct DrawByPoint {
    draw: DrawValues,
    transposition: StridedCopy,
    bytes: usize,
}

impl DrawByPoint {
    /// `draw` fills so many items.
    pub fn new(draw: DrawValues, items: usize, dimensions: usize) -> Result<Self> {
        let (points, item_bytes) =
            (items / dimensions, draw.item_values * draw.sampler.value_bytes());
        let layouts = [
            &Layout::dense(&[dimensions, points])?.transposed(),
            &Layout::dense(&[points, dimensions])?,
        ];
        Ok(Self {
            draw,
            transposition: StridedCopy::new(layouts, item_bytes),
            bytes: items * item_bytes,
        })
    }
}

impl Job<5> for DrawByPoint {
    const NAME: &str = "random fill by point";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [header, lanes, constants, table, output]: [HostArray; 5],
    ) -> Result<()> {
        let [drawn] = cpu.scratch([self.bytes])?;
        self.draw.run_on_cpu(
            &mut cpu.step(),
            [header, lanes, constants, table, HostArray::from(&mut *drawn)],
        )?;
        self.transposition.run_on_cpu(cpu, [drawn.into(), output])
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [header, lanes, constants, table, output]: [Address; 5],
    ) -> Result<()> {
        // SAFETY: the scratch array stands in for the output, whose size it has.
        gpu.compose(|gpu| unsafe {
            let [drawn] = gpu.scratch([self.bytes])?;
            self.draw.run_on_cuda(gpu, [header, lanes, constants, table, drawn])?;
            self.transposition.run_on_cuda(gpu, [drawn, output])
        })
    }
}
