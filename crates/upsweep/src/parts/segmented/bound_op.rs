//! An operator as a job keeps it, and the inner loops of a custom one.

use std::alloc::Layout;

use bytemuck::{Pod, pod_read_unaligned};

use super::cpu::Computed;
use super::{Arrays, FoldPlan, cpu, cuda};
use crate::backend::cpu::Cpu;
use crate::base::item::MOST_ITEM_BYTES;
use crate::base::op::BuiltIn;
use crate::base::{ItemType, Result};
use crate::parts::function::{BoundFunction, Function, OverBytes};
use crate::parts::program::{Compiled, HostExpression, isa};
use crate::runtime::Stream;

/// An operator, and the value that segments start from.
#[allow(clippy::large_enum_variant, reason = "a box would be an allocation in each call")]
pub(crate) enum BoundOp {
    BuiltIn(BuiltIn),
    Custom(CustomFold),
}

pub(crate) struct CustomFold {
    function: BoundFunction<FoldLoop>,
    item: Layout,
    initial: [u8; MOST_ITEM_BYTES],
}

/// The whole fold, on the terms of [`BoundOp::run_on_cpu`].
type FoldLoop = unsafe fn(
    &CustomFold,
    &mut Cpu,
    &FoldPlan,
    Arrays<*mut u8, &[u8]>,
    Option<Computed>,
) -> Result<()>;

/// Gives a function's loop for items of so many bytes, if it has one.
pub(crate) type FoldLoops = fn(usize) -> Option<FoldLoop>;

impl BoundOp {
    /// # Safety
    /// The arrays must be those of the plan, with this operator's types. An expression stands for the input.
    pub(super) unsafe fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        plan: &FoldPlan,
        arrays: Arrays<*mut u8, &[u8]>,
        expression: Option<&HostExpression>,
    ) -> Result<()> {
        // SAFETY: either way, the loops were chosen for the types that the operator was bound to.
        unsafe {
            match self {
                Self::BuiltIn(op) => {
                    let computed =
                        expression.map(|it| Computed::new(it, Some(op.fold.output.into())));
                    cpu::fold(cpu, &cpu::Vectorised::new(cpu.simd, op), plan, arrays, computed)
                }
                Self::Custom(op) => {
                    let computed = expression.map(|it| Computed::new(it, None));
                    (op.function.inner_loop)(op, cpu, plan, arrays, computed)
                }
            }
        }
    }

    pub(super) fn on_gpu(&self) -> Result<cuda::Operator<'_>> {
        Ok(match self {
            Self::BuiltIn(op) => cuda::Operator::BuiltIn(*op),
            Self::Custom(op) => cuda::Operator::Custom {
                snippet: op.function.code.snippet()?,
                item: op.item,
                initial: op.initial(),
            },
        })
    }
}

impl CustomFold {
    /// `initial` is an item of the input, whose type comes with its name.
    pub fn new(
        stream: &Stream,
        function: Function,
        (name, item): (&'static str, ItemType),
        initial: &[u8],
    ) -> Result<Self> {
        let function = if function.expression().is_some() {
            item.at_most(name, size_of::<cpu::LevelItem>())?;
            let code = function.checked(&[item; 2], item)?.code_for(stream)?;
            BoundFunction { code, inner_loop: fold_by_levels as FoldLoop }
        } else {
            let BoundFunction { code, inner_loop: loops } = function.bind::<FoldLoops>(stream)?;
            let refusal = || item.refusal(name, "of 1, 2, 4, 8, 12, 16, 24 or 32 bytes");
            BoundFunction { code, inner_loop: loops(item.size()).ok_or_else(refusal)? }
        };
        let mut fold = Self { function, item: item.layout(), initial: [0; _] };
        fold.initial[..initial.len()].copy_from_slice(initial);
        Ok(fold)
    }

    fn initial(&self) -> &[u8] {
        &self.initial[..self.item.size()]
    }

    /// # Safety
    /// The arrays must be those of the plan, with items of type `T`.
    unsafe fn run<T: Pod + Sync, F: Fn(T, T) -> T + Sync>(
        &self,
        function: &F,
        cpu: &mut Cpu,
        plan: &FoldPlan,
        arrays: Arrays<*mut u8, &[u8]>,
        computed: Option<Computed>,
    ) -> Result<()> {
        let initial = pod_read_unaligned(self.initial());
        // SAFETY: the combiner's type is that of the arrays, and its direction is the plan's.
        unsafe {
            if plan.backward {
                cpu::fold(
                    cpu,
                    &cpu::Scalar::<T, F, true> { function, initial },
                    plan,
                    arrays,
                    computed,
                )
            } else {
                cpu::fold(
                    cpu,
                    &cpu::Scalar::<T, F, false> { function, initial },
                    plan,
                    arrays,
                    computed,
                )
            }
        }
    }
}

/// The [`FoldLoop`] of an expression that was checked for the items' type.
unsafe fn fold_by_levels(
    op: &CustomFold,
    cpu: &mut Cpu,
    plan: &FoldPlan,
    arrays: Arrays<*mut u8, &[u8]>,
    computed: Option<Computed>,
) -> Result<()> {
    let compiled = op.function.code.closure::<Compiled>();
    let levels = cpu::Levels {
        plan: compiled.plan(),
        isa: isa(cpu.simd),
        ty: compiled.checked().outputs()[0].ty.stored(),
        size: op.item.size(),
        backward: plan.backward,
        initial: pod_read_unaligned(&op.initial[..size_of::<cpu::LevelItem>()]),
    };
    // SAFETY: the combiner's type is that of the arrays, and its direction is the plan's.
    unsafe { cpu::fold(cpu, &levels, plan, arrays, computed) }
}

pub(crate) fn fold_loops<T: Pod + Sync, F: Fn(T, T) -> T + Sync + 'static>(
    _: usize,
) -> Option<FoldLoop> {
    // SAFETY: a typed function is only bound to arrays of its `T`.
    Some(|op, cpu, plan, arrays, computed| unsafe {
        op.run(op.function.code.closure::<F>(), cpu, plan, arrays, computed)
    })
}

/// The fold is compiled for each size, so only those of numbers and small vectors are offered.
pub(crate) fn fold_bytes_loops<F: OverBytes>(size: usize) -> Option<FoldLoop> {
    /// As aligned as any item of up to 32 bytes.
    #[repr(align(32))]
    struct Aligned<const N: usize>([u8; N]);

    fn of_size<F: OverBytes, const N: usize>() -> (usize, FoldLoop) {
        (N, |op, cpu, plan, arrays, computed| {
            let function = op.function.code.closure::<F>();
            let combine = |a: [u8; N], b: [u8; N]| {
                let (a, b, mut result) = (Aligned(a), Aligned(b), Aligned([0; N]));
                function(&a.0, &b.0, &mut result.0);
                result.0
            };
            // SAFETY: this loop is chosen for items of `N` bytes, and bytes need no alignment.
            unsafe { op.run(&combine, cpu, plan, arrays, computed) }
        })
    }
    let loops = [
        of_size::<F, 1>(),
        of_size::<F, 2>(),
        of_size::<F, 4>(),
        of_size::<F, 8>(),
        of_size::<F, 12>(),
        of_size::<F, 16>(),
        of_size::<F, 24>(),
        of_size::<F, 32>(),
    ];
    loops.into_iter().find_map(|(bytes, inner_loop)| (bytes == size).then_some(inner_loop))
}
