//! Compaction's untyped entries, and their job.

use std::alloc::Layout;

use super::chunks::{self, Appender};
use super::{Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::element::write_index;
use crate::base::error::check_length;
use crate::base::item::MOST_ITEM_BYTES;
use crate::base::length::Length;
use crate::base::{ElementType, Result};
use crate::parts::chunks::Footprint;
use crate::parts::custom::Snippet;
use crate::parts::function::{BoundFunction, Function, MapLoop};
use crate::primitives::scan::Direction;
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

/// [`compact::by_flags_into`](super::by_flags_into).
pub fn compact(
    stream: &Stream,
    input: AnyView,
    flags: AnyView,
    output: AnyViewMut,
    count: AnyViewMut,
    options: Options,
) -> Result<()> {
    check_length("flags", flags.len(), input.len())?;
    let keep = Keep::Flagged { bytes: flags.item().flag("flags")? };
    submit(stream, &[input, flags], keep, [output, count], options, &|own, output, count| {
        compact(stream, own[0], own[1], output, count, Options::new(options.direction))
    })
}

/// [`compact::by_predicate_into`](super::by_predicate_into). The predicate writes one byte.
pub fn compact_if(
    stream: &Stream,
    input: AnyView,
    predicate: Function,
    output: AnyViewMut,
    count: AnyViewMut,
    options: Options,
) -> Result<()> {
    let keep = Keep::If(predicate.checked(&[input.item()], ElementType::U8)?.bind(stream)?);
    submit(stream, &[input], keep, [output, count], options, &|own, output, count| {
        compact_if(stream, own[0], predicate, output, count, Options::new(options.direction))
    })
}

type Again<'a> = dyn Fn(&[AnyView], AnyViewMut, AnyViewMut) -> Result<()> + 'a;

/// `inputs` are the items and any flags, and `again` makes the same call on a chunk of them.
#[inline]
fn submit(
    stream: &Stream,
    inputs: &[AnyView],
    keep: Keep,
    [output, count]: [AnyViewMut; 2],
    options: Options,
    again: &Again,
) -> Result<()> {
    let (input, flags) =
        (inputs[0], inputs.get(1).map_or(Operand::ABSENT, |it| it.to_read("flags")));
    check_length("count", count.len(), 1)?;
    input.item().at_most("input", MOST_ITEM_BYTES)?;
    output.item().like("output", "input", input.item())?;
    let (length, stored) = options.length.resolve(input.len())?;
    let plan = CompactPlan {
        item: input.item().layout(),
        output_len: output.len(),
        count_bytes: count.item().index_up_to("count", input.len())?,
        backward: options.direction == Direction::Backward,
    };
    let footprint = inputs.iter().copied().fold(Footprint::of(input.len()), Footprint::input);
    if let Some(chunks) = chunks::split(stream, footprint, &output, options)? {
        let mut results = Appender::new(stream, chunks, output)?;
        chunks.for_each(stream, inputs, &mut |_, own| {
            results.append(|kept, count| again(own, kept, count))
        })?;
        return results.write_count(count);
    }
    let (output, count) = (output.into_update("output"), count.into_write("count"));
    stream.submit(
        Compact { plan, length, keep },
        [input.to_read("input"), flags, output, count, stored],
    )
}

/// A compaction without its arrays and its choice of items.
#[derive(Clone, Copy)]
pub(super) struct CompactPlan {
    pub item: Layout,
    pub output_len: usize,
    pub count_bytes: usize,
    pub backward: bool,
}

/// Which items stay.
#[allow(clippy::large_enum_variant, reason = "a box would be an allocation in each call")]
pub(super) enum Keep {
    Flagged { bytes: usize },
    If(BoundFunction<MapLoop>),
}

/// What a kernel knows of a [`Keep`].
pub(super) enum Selection<'a> {
    Flags { bytes: usize },
    Predicate(&'a Snippet),
}

struct Compact {
    plan: CompactPlan,
    length: Length,
    keep: Keep,
}

impl Job<5> for Compact {
    const NAME: &str = "compact";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [input, flags, output, count, stored]: [HostArray; 5],
    ) -> Result<()> {
        let input = &input.read()[..self.length.read(stored.read()) * self.plan.item.size()];
        let selected = cpu::compact(cpu, &self.plan, &self.keep, [input, flags.read()], output)?;
        write_index(count.write(), self.plan.count_bytes, 0, selected);
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [arrays @ .., stored]: [Address; 5]) -> Result<()> {
        let selection = match &self.keep {
            &Keep::Flagged { bytes } => Selection::Flags { bytes },
            Keep::If(predicate) => Selection::Predicate(predicate.code.snippet()?),
        };
        let length = DeviceLength::new(self.length, stored);
        // SAFETY: `submit` checked that the operands have the plan's types and lengths.
        unsafe { cuda::compact(gpu, &self.plan, selection, arrays, length) }
    }
}
