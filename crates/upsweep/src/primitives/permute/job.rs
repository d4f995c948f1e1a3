//! The untyped entries of gather and scatter, and their job.

use super::{Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::Result;
use crate::base::error::{Fault, check_length};
use crate::base::item::MOST_ITEM_BYTES;
use crate::base::length::Length;
use crate::parts::chunks::{Footprint, Resident};
use crate::parts::segments::SegmentQueries;
use crate::runtime::{AnyView, AnyViewMut, Job, Stream};

pub(super) const BAD_INDEX: Fault =
    Fault::new("an index is negative, or lies past the end of its array, row or segment");

/// [`permute::gather`](super::gather).
pub fn gather(
    stream: &Stream,
    input: AnyView,
    indices: AnyView,
    output: AnyViewMut,
    options: Options,
) -> Result<()> {
    check_length("output", output.len(), indices.len())?;
    submit(stream, false, [input, indices], output, options)
}

/// [`permute::scatter`](super::scatter).
pub fn scatter(
    stream: &Stream,
    input: AnyView,
    indices: AnyView,
    output: AnyViewMut,
    options: Options,
) -> Result<()> {
    check_length("indices", indices.len(), input.len())?;
    submit(stream, true, [input, indices], output, options)
}

fn submit(
    stream: &Stream,
    scatters: bool,
    [input, indices]: [AnyView; 2],
    mut output: AnyViewMut,
    options: Options,
) -> Result<()> {
    let item_bytes = input.item().at_most("input", MOST_ITEM_BYTES)?;
    output.item().like("output", "input", input.item())?;
    let (length, stored) = options.length.resolve(indices.len())?;
    let indexed_len = if scatters { output.len() } else { input.len() };
    let (queries, offsets) =
        SegmentQueries::new(options.segments, indexed_len, ("indices", indices.len()))?;
    let index_bytes = indices.item().index_into("indices", queries.segmentation.longest)?;
    let footprint = Footprint::of(indices.len()).resident(input).input(indices).output(&output);
    if !scatters
        && options.segments.is_none()
        && let Some(chunks) = footprint.split(stream, options.length, None)?
    {
        let input = Resident::new(stream, input)?;
        return chunks.for_each(stream, &[indices], &mut |range, own| {
            gather(stream, input.view(), own[0], output.part(range)?, Options::default())
        });
    }
    let output = if scatters {
        output.into_update("output")
    } else {
        output.into_write_up_to("output", length)
    };
    let job = Permute { scatters, item_bytes, index_bytes, length, queries };
    stream
        .submit(job, [input.to_read("input"), indices.to_read("indices"), output, offsets, stored])
}

pub(super) struct Permute {
    pub scatters: bool,
    pub item_bytes: usize,
    pub index_bytes: usize,
    /// Of the indices.
    length: Length,
    pub queries: SegmentQueries,
}

impl Job<5> for Permute {
    const NAME: &str = "gather or scatter";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [input, indices, output, offsets, stored]: [HostArray; 5],
    ) -> Result<()> {
        let segments = self.queries.segmentation.on_host(offsets.read())?;
        let (count, arrays) = (self.length.read(stored.read()), [input, output]);
        match self.index_bytes {
            4 => cpu::permute(cpu, self, segments, &indices.read::<u32>()[..count], arrays),
            _ => cpu::permute(cpu, self, segments, &indices.read::<u64>()[..count], arrays),
        }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [arrays @ .., stored]: [Address; 5]) -> Result<()> {
        // SAFETY: the arrays have the widths and lengths that the job records.
        unsafe { cuda::permute(gpu, self, arrays, DeviceLength::new(self.length, stored)) }
    }
}
