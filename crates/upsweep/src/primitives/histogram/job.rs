//! The histogram's untyped entry, and its job.

use super::chunks;
use super::{Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::element::Kind;
use crate::base::error::Fault;
use crate::base::length::Length;
use crate::base::{ItemType, Result};
use crate::primitives::map::steps::Items;
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

pub(super) const BAD_BIN: Fault =
    Fault::new("a bin is negative, or not below the number of counts");

/// [`histogram::count`](super::count).
pub fn histogram(
    stream: &Stream,
    bins: AnyView,
    counts: AnyViewMut,
    options: Options,
) -> Result<()> {
    let (job, stored) = Histogram::new(bins.item(), bins.len(), &counts, options)?;
    if let Some(chunks) = chunks::split(stream, Items::Stored(bins), counts.len(), None, options)? {
        let count =
            |bins: AnyView, counts: AnyViewMut| histogram(stream, bins, counts, Options::default());
        return chunks::add_up(stream, (Items::Stored(bins), chunks), counts, &count);
    }
    stream.submit(job, [bins.to_read("bins"), counts.into_write("counts"), stored])
}

pub(super) struct Histogram {
    pub length: Length,
    pub bin_bytes: usize,
    pub count_bytes: usize,
    pub counts: usize,
    /// The counts that a bin can name. Read as unsigned, a negative bin lies beyond them.
    pub reachable: usize,
}

impl Histogram {
    /// For `len` bins of this type. It comes with the operand that holds its stored length.
    pub fn new<'a>(
        bin: ItemType,
        len: usize,
        counts: &AnyViewMut,
        options: Options<'a>,
    ) -> Result<(Self, Operand<'a>)> {
        let bin = bin.number_that("bins", "an integer", |it| it.kind() != Kind::Float)?;
        let (length, stored) = options.length.resolve(len)?;
        let job = Self {
            length,
            bin_bytes: bin.size(),
            count_bytes: counts.item().index_up_to("counts", len)?,
            counts: counts.len(),
            reachable: (counts.len() as u64).min(bin.greatest().saturating_add(1)) as usize,
        };
        Ok((job, stored))
    }
}

impl Job<3> for Histogram {
    const NAME: &str = "histogram";

    fn run_on_cpu(&self, cpu: &mut Cpu, [bins, counts, stored]: [HostArray; 3]) -> Result<()> {
        let len = self.length.read(stored.read());
        cpu::count(cpu, self, &bins.read()[..len * self.bin_bytes], counts.write())
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [bins, counts, stored]: [Address; 3],
    ) -> Result<()> {
        // SAFETY: the bins and counts have the widths and lengths that the job records.
        unsafe {
            cuda::count(gpu, self, [bins, counts], None, DeviceLength::new(self.length, stored))
        }
    }
}
