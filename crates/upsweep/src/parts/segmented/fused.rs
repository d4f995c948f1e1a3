//! The fold of an expression's items, which are computed as each tile or chunk is needed.

use super::{Arrays, BoundOp, FoldPlan, Parts, Request, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::parts::program::{AnyFused, BoundExpression, INPUTS, joined};
use crate::runtime::{AnyViewMut, Job, Stream};

/// [`submit`](super::submit) for an input that comes with its length.
pub(crate) fn submit_fused(
    stream: &Stream,
    op: BoundOp,
    request: Request,
    (input, len): (&AnyFused, usize),
    output: AnyViewMut,
) -> Result<()> {
    let rows = if let Parts::Segments(segments) = request.parts { segments.rows() } else { None };
    let (expression, inputs) = input.bind(len, rows.map(|rows| rows.pitch()), &[])?;
    let (plan, own) = request.resolve(len, false, output)?;
    stream.submit(FusedFold { plan, op, expression }, joined(own, inputs))
}

struct FusedFold {
    plan: FoldPlan,
    op: BoundOp,
    expression: BoundExpression,
}

impl Job<{ 3 + INPUTS }> for FusedFold {
    const NAME: &str = "segmented scan or reduction";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [output, cuts, count, inputs @ ..]: [HostArray; 3 + INPUTS],
    ) -> Result<()> {
        let expression = self.expression.on_host(cpu.simd, inputs, &[]);
        let (input, output) = (std::ptr::null_mut(), output.address(0));
        let arrays = Arrays { input, output, cuts: cuts.read(), count: count.read() };
        // SAFETY: the entry checked the expression and the arrays against the plan and the operator.
        unsafe { self.op.run_on_cpu(cpu, &self.plan, arrays, Some(&expression)) }
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [output, cuts, count, inputs @ ..]: [Address; 3 + INPUTS],
    ) -> Result<()> {
        let (arrays, input) = (
            Arrays { input: 0, output, cuts, count },
            cuda::Extra::Expression(&self.expression, inputs),
        );
        // SAFETY: the entry checked the expression and the arrays against the plan and the operator.
        unsafe { cuda::fold(gpu, self.op.on_gpu()?, &self.plan, arrays, input) }
    }
}
