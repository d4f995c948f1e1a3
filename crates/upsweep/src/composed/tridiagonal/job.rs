//! The solver's untyped entry, and its job.

use super::{Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::error::{Fault, check_length};
use crate::base::{ElementType, Result};
use crate::runtime::{AnyView, AnyViewMut, Job, Pitched, Stream};

pub(super) const SINGULAR: Fault = Fault::numbered("a tridiagonal system is singular");
pub(super) const NOT_FINITE: Fault =
    Fault::numbered("a tridiagonal system holds a NaN or an infinity, or its solution overflows");
pub(super) const BREAKDOWN: Fault = Fault::new(
    "a tridiagonal system has no finite solution without pivoting: it is singular, is not \
     diagonally dominant, overflows, or holds a NaN or an infinity",
);

/// [`tridiagonal::solve`](super::solve). The `inputs` are its `lower`, `diagonal`, `upper` and `right`.
pub fn solve_tridiagonal(
    stream: &Stream,
    inputs: [AnyView; 4],
    x: AnyViewMut,
    options: Options,
) -> Result<()> {
    let (names, len) = (["lower", "diagonal", "upper", "right"], inputs[1].len());
    for (name, input) in names.into_iter().zip(inputs) {
        input.item().like(name, "x", x.item())?;
        check_length(name, input.len(), len)?;
    }
    check_length("x", x.len(), len)?;
    let (real, systems) = (x.item().real("x")?, options.systems(len)?);
    let fills_x = systems.width() * systems.height() == len;
    let x = if fills_x { x.into_write("x") } else { x.into_update("x") };
    let [lower, diagonal, upper, right] = [0, 1, 2, 3].map(|it| inputs[it].to_read(names[it]));
    stream
        .submit(Solve { real, systems, pivots: options.pivots }, [lower, diagonal, upper, right, x])
}

pub(super) struct Solve {
    pub real: ElementType,
    pub systems: Pitched,
    pub pivots: bool,
}

impl Job<5> for Solve {
    const NAME: &str = "tridiagonal solve";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; 5]) -> Result<()> {
        let arrays = operands.map(|array| array.address(self.systems.span() * self.real.size()));
        // SAFETY: the arrays span the systems, and the entry checked their type.
        unsafe { cpu::solve(cpu, self, arrays) }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 5]) -> Result<()> {
        // SAFETY: the operands have the job's type, and span its systems.
        unsafe { cuda::solve(gpu, self, operands) }
    }
}
