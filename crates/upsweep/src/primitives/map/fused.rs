//! The map of an expression: its untyped entry, and its job.

use arrayvec::ArrayVec;
use bytemuck::Pod;
use upsweep_expr::MOST_OUTPUTS;

use super::cpu::ITEMS_PER_WORKER;
use super::{Options, cuda};
use crate::backend::cpu::{Cpu, HostArray, SharedPtr};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::error::check_length;
use crate::base::length::Length;
use crate::base::{Error, Result};
use crate::parts::chunks::Footprint;
use crate::parts::program::{AnyFused, BoundExpression, INPUTS, check_holds, joined};
use crate::runtime::{AnyViewMut, Buffer, Job, Operand, Stream};

const NAMES: [&str; MOST_OUTPUTS] = [
    "output 0", "output 1", "output 2", "output 3", "output 4", "output 5", "output 6", "output 7",
];

/// [`map::evaluate`](super::evaluate).
pub fn evaluate<'a>(
    stream: &Stream,
    input: &AnyFused,
    outputs: impl IntoIterator<Item = AnyViewMut<'a>, IntoIter: ExactSizeIterator>,
    options: Options,
) -> Result<()> {
    let (ports, outputs) = (input.program()?.outputs(), outputs.into_iter());
    let given = outputs.len();
    let mut outputs: ArrayVec<_, MOST_OUTPUTS> = outputs.take(ports.len()).collect();
    if given != ports.len() || given != outputs.len() {
        let problem = format!("has {} outputs, but was given {given}", ports.len());
        return Err(Error::invalid("the expression", problem));
    }
    let len = input.len_or(Some(outputs[0].len()))?;
    let items: ArrayVec<_, MOST_OUTPUTS> = outputs.iter().map(AnyViewMut::item).collect();
    let (expression, inputs) = input.bind(len, None, &items)?;
    let (length, stored) = options.length.resolve(len)?;
    for (number, (output, name)) in outputs.iter().zip(NAMES).enumerate() {
        check_holds(name, output.item(), ports[number])?;
        check_length(name, output.len(), len)?;
    }
    let footprint = outputs.iter().fold(input.footprint(len)?, Footprint::output);
    if let Some(chunks) = footprint.split(stream, options.length, None)? {
        return input.for_each_chunk(stream, chunks, &mut |range, chunk| {
            let parts = outputs.iter_mut().map(|output| output.part(range.clone()));
            evaluate_parts(stream, chunk, parts.collect::<Result<_>>()?)
        });
    }
    let mut own = [Operand::ABSENT; MOST_OUTPUTS + 1];
    own[MOST_OUTPUTS] = stored;
    for (number, (output, name)) in outputs.into_iter().zip(NAMES).enumerate() {
        own[number] = match expression.reads_output(number) {
            true => output.into_update(name),
            false => output.into_write_up_to(name, length),
        };
    }
    stream.submit(Evaluate { expression, length }, joined(own, inputs))
}

/// Not generic, so that [`evaluate`] can call itself.
fn evaluate_parts(stream: &Stream, input: &AnyFused, outputs: Vec<AnyViewMut>) -> Result<()> {
    evaluate(stream, input, outputs, Options::default())
}

/// [`map::evaluated`](super::evaluated), for an expression whose items are of type `T`.
pub(crate) fn evaluated<T: Pod>(stream: &Stream, input: &AnyFused) -> Result<Buffer<T>> {
    let len = input.len_or(None)?;
    // An output that is not there yet has nothing to read in place.
    input.bind(len, None, &[])?;
    stream.output(len, |output| {
        evaluate(stream, input, [AnyViewMut::new(output)], Options::default())
    })
}

struct Evaluate {
    expression: BoundExpression,
    length: Length,
}

const OPERANDS: usize = MOST_OUTPUTS + 1 + INPUTS;

/// The outputs, the stored length and the inputs.
fn split<T>(operands: [T; OPERANDS]) -> ([T; MOST_OUTPUTS], T, [T; INPUTS]) {
    let mut operands = operands.into_iter();
    let mut next = |_| operands.next().expect("the parts make up the operands");
    (std::array::from_fn(&mut next), next(0), std::array::from_fn(&mut next))
}

impl Job<OPERANDS> for Evaluate {
    const NAME: &str = "map";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; OPERANDS]) -> Result<()> {
        let (outputs, stored, inputs) = split(operands);
        let (len, ports) = (self.length.read(stored.read()), self.expression.program().outputs());
        let outputs = outputs.into_iter().zip(ports).map(|(it, port)| it.shared(len * port.size()));
        let outputs: ArrayVec<SharedPtr, MOST_OUTPUTS> = outputs.collect();
        let addresses: ArrayVec<_, MOST_OUTPUTS> = outputs.iter().map(|it| it.get()).collect();
        let expression = self.expression.on_host(cpu.simd, inputs, &addresses);
        cpu.team(cpu.workers(len / ITEMS_PER_WORKER)).for_each_stripe(0..len, &|_, stripe| {
            let starts = outputs.iter().zip(ports);
            let starts = starts.map(|(it, port)| it.get().wrapping_add(stripe.start * port.size()));
            // SAFETY: the entry checked the outputs' types and lengths, and the stripe is this worker's.
            unsafe { expression.write(stripe.clone(), starts) };
        });
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; OPERANDS]) -> Result<()> {
        let (outputs, stored, inputs) = split(operands);
        let length = DeviceLength::new(self.length, stored);
        // SAFETY: the entry checked the arrays against the expression, for at least this length.
        unsafe { cuda::evaluate(gpu, &self.expression, inputs, outputs, length) }
    }
}
