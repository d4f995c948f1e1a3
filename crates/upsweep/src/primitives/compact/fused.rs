//! The compaction of an expression: its untyped entry, and its job.

use upsweep_expr::{Port, Type};

use super::chunks::{self, Appender};
use super::job::CompactPlan;
use super::{Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::element::write_index;
use crate::base::error::check_length;
use crate::base::length::Length;
use crate::base::{Error, Result};
use crate::parts::program::{AnyFused, BoundExpression, INPUTS, check_holds, item_type, joined};
use crate::primitives::scan::Direction;
use crate::runtime::{AnyViewMut, Job, Stream};

/// [`compact::filter_into`](super::filter_into).
pub fn filter(
    stream: &Stream,
    input: &AnyFused,
    output: AnyViewMut,
    count: AnyViewMut,
    options: Options,
) -> Result<()> {
    let &[item, Port { ty: Type::Bool, lanes: 1, .. }] = input.program()?.outputs() else {
        let problem = "must have two outputs: an item, and the bool that keeps it";
        return Err(Error::invalid("the expression", problem));
    };
    check_holds("output", output.item(), item)?;
    check_length("count", count.len(), 1)?;
    let len = input.len_or(None)?;
    let ((expression, inputs), (length, stored)) =
        (input.bind(len, None, &[])?, options.length.resolve(len)?);
    let plan = CompactPlan {
        item: item_type(item).layout(),
        output_len: output.len(),
        count_bytes: count.item().index_up_to("count", len)?,
        backward: options.direction == Direction::Backward,
    };
    if let Some(chunks) = chunks::split(stream, input.footprint(len)?, &output, options)? {
        let (mut results, options) =
            (Appender::new(stream, chunks, output)?, Options::new(options.direction));
        input.for_each_chunk(stream, chunks, &mut |_, own| {
            results.append(|kept, count| filter(stream, own, kept, count, options))
        })?;
        return results.write_count(count);
    }
    let own = [output.into_update("output"), count.into_write("count"), stored];
    stream.submit(Filter { plan, length, expression }, joined(own, inputs))
}

struct Filter {
    plan: CompactPlan,
    length: Length,
    expression: BoundExpression,
}

impl Job<{ 3 + INPUTS }> for Filter {
    const NAME: &str = "compact";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [output, count, stored, inputs @ ..]: [HostArray; 3 + INPUTS],
    ) -> Result<()> {
        let (len, expression) =
            (self.length.read(stored.read()), self.expression.on_host(cpu.simd, inputs, &[]));
        // SAFETY: the expression has at least `len` items, of the plan's type, each with a `bool`.
        let selected = unsafe { cpu::filter(cpu, &self.plan, &expression, len, output) }?;
        write_index(count.write(), self.plan.count_bytes, 0, selected);
        Ok(())
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [output, count, stored, inputs @ ..]: [Address; 3 + INPUTS],
    ) -> Result<()> {
        let length = DeviceLength::new(self.length, stored);
        // SAFETY: the entry checked the expression and the arrays against the plan.
        unsafe {
            cuda::filter(gpu, &self.plan, (&self.expression, inputs), [output, count], length)
        }
    }
}
