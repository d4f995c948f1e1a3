//! The maps' untyped entries, and their job.

use super::{Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::error::check_length;
use crate::base::item::MOST_ITEM_BYTES;
use crate::base::length::Length;
use crate::base::{ElementType, Error, ItemType, Result};
use crate::parts::chunks::Footprint;
use crate::parts::function::{BoundFunction, Function, MapLoop};
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

/// [`map::unary`](super::unary), or with `other` [`map::binary`](super::binary).
pub fn map(
    stream: &Stream,
    input: AnyView,
    other: Option<AnyView>,
    function: Function,
    output: AnyViewMut,
    options: Options,
) -> Result<()> {
    let inputs = [input.item(), other.map_or(input.item(), AnyView::item)];
    let checked = function.checked(&inputs[..1 + usize::from(other.is_some())], output.item())?;
    let operation = Operation::Apply(checked.bind(stream)?, input.item());
    submit(stream, operation, (input, other), output, options, &|inputs, output| {
        map(stream, inputs[0], inputs.get(1).copied(), function, output, Options::default())
    })
}

/// [`map::cast`](super::cast).
pub fn cast(stream: &Stream, input: AnyView, output: AnyViewMut, options: Options) -> Result<()> {
    let operation = Operation::Cast(input.item().number("input")?, output.item().number("output")?);
    submit(stream, operation, (input, None), output, options, &|inputs, output| {
        cast(stream, inputs[0], output, Options::default())
    })
}

/// [`map::iota`](super::iota).
pub fn iota(stream: &Stream, mut output: AnyViewMut, first: i128) -> Result<()> {
    let (index, len) = (output.item().index("output")?, output.len());
    let last = first.saturating_add(len.saturating_sub(1) as i128);
    if !index.integers().is_some_and(|all| all.contains(&first) && all.contains(&last)) {
        let problem = format!("of type {index} cannot count {len} items from {first}");
        return Err(Error::invalid("output", problem));
    }
    let operation = Operation::Iota(index.unsigned(), first as u64);
    if let Some(chunks) =
        Footprint::of(len).output(&output).split(stream, Default::default(), None)?
    {
        return chunks.for_each(stream, &[], &mut |range, _| {
            iota(stream, output.part(range.clone())?, first + range.start as i128)
        });
    }
    let length = Length { capacity: len, stored_bytes: 0 };
    let (sizes, none) = ([0, 0, index.size()], Operand::ABSENT);
    stream.submit(Map { operation, sizes, length }, [none, none, output.into_write("output"), none])
}

/// `again` makes the same call on a chunk.
fn submit(
    stream: &Stream,
    operation: Operation,
    (input, other): (AnyView, Option<AnyView>),
    mut output: AnyViewMut,
    options: Options,
    again: &dyn Fn(&[AnyView], AnyViewMut) -> Result<()>,
) -> Result<()> {
    let size = |name, view: Option<AnyView>| {
        view.map_or(Ok(0), |it| it.item().at_most(name, MOST_ITEM_BYTES))
    };
    let sizes = [
        size("input", Some(input))?,
        size("other", other)?,
        output.item().at_most("output", MOST_ITEM_BYTES)?,
    ];
    let len = input.len();
    check_length("other", other.map_or(len, AnyView::len), len)?;
    check_length("output", output.len(), len)?;
    let (length, stored) = options.length.resolve(len)?;
    let inputs = &[input, other.unwrap_or(input)][..1 + usize::from(other.is_some())];
    let footprint =
        inputs.iter().copied().fold(Footprint::of(len), Footprint::input).output(&output);
    if let Some(chunks) = footprint.split(stream, options.length, None)? {
        return chunks
            .for_each(stream, inputs, &mut |range, inputs| again(inputs, output.part(range)?));
    }
    let operands = [
        input.to_read("input"),
        other.map_or(Operand::ABSENT, |other| other.to_read("other")),
        output.into_write_up_to("output", length),
        stored,
    ];
    stream.submit(Map { operation, sizes, length }, operands)
}

#[allow(clippy::large_enum_variant, reason = "a box would be an allocation in each call")]
pub(super) enum Operation {
    /// With the type of the first input.
    Apply(BoundFunction<MapLoop>, ItemType),
    Cast(ElementType, ElementType),
    /// From this number on, wrapping.
    Iota(ElementType, u64),
}

pub(super) struct Map {
    pub operation: Operation,
    /// The bytes of an item of the two inputs and of the output, or 0 for an absent one.
    pub sizes: [usize; 3],
    length: Length,
}

impl Job<4> for Map {
    const NAME: &str = "map";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [input, other, output, stored]: [HostArray; 4],
    ) -> Result<()> {
        let len = self.length.read(stored.read());
        cpu::map(cpu, self, [input.read(), other.read()], output.write(), len);
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [arrays @ .., stored]: [Address; 4]) -> Result<()> {
        let function = match self.operation {
            Operation::Apply(ref function, item) => {
                cuda::Function::Custom(function.code.snippet()?, item.layout(), self.sizes)
            }
            Operation::Cast(from, to) => cuda::Function::Cast(from, to),
            Operation::Iota(index, first) => cuda::Function::Iota(index, first),
        };
        // SAFETY: `submit` checked that the arrays have these sizes, and at least this length.
        unsafe { cuda::map(gpu, &function, arrays, DeviceLength::new(self.length, stored)) }
    }
}
