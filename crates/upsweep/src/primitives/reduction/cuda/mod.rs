//! The host's side of `reduction.cuh`.

use super::{Goal, Reduction, ReductionPlan};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::tile_fold::with_fold;
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Target};
use crate::base::element::Kind;
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::base::op::Fold;
use crate::base::order::FloatOrder;
use crate::base::{ElementType, Op, Result, mirrored};
use crate::primitives::map::steps::cast_on_gpu;

pub(crate) const PACK_BYTES: usize = 16;

mirrored! {
    /// `Reduction` of `reduction.cuh`.
    pub(crate) struct DeviceReduction {
        map: KeyMap,
        identity: u64,
        of_nothing: u64,
        means: Address,
        output: Address,
        output_bytes: u32,
        is_bf16: u32,
        divides: u32,
        correction: u32,
    }
}

impl ReductionPlan {
    /// `means` is null unless this is a variance.
    pub fn on_device(self, means: Address, output: Address) -> DeviceReduction {
        DeviceReduction {
            map: if let Goal::Extremum(map) = self.goal { map } else { KeyMap::identity(1) },
            identity: self.op.identity(self.value).0,
            of_nothing: self.op.of_nothing(self.value).0,
            means,
            output,
            output_bytes: self.output.size() as u32,
            is_bf16: (self.output == ElementType::BF16).into(),
            divides: self.correction().is_some().into(),
            correction: self.correction().unwrap_or(0),
        }
    }

    /// The size of the kernel's `Value`.
    pub fn value_bytes(self) -> usize {
        self.value.size().max(4) << u32::from(self.is_extremum())
    }

    /// The greater of that and the size of an item.
    pub fn held_bytes(self) -> usize {
        self.value_bytes().max(self.input.size())
    }

    /// Whether it gets the forms of a kernel that only save time. A pack has them just for sums of floats.
    pub fn has_every_form(self, target: Target) -> bool {
        !target.packed || (self.op == Op::Add && self.input.kind() == Kind::Float)
    }

    /// The most lanes that a thread can take at once.
    pub fn most_cells(self, target: Target) -> usize {
        let is_vectorised = self.has_every_form(target) && !self.is_extremum();
        if is_vectorised { PACK_BYTES / self.held_bytes() } else { 1 }
    }

    /// Whether so many cells can be loaded and stored at once at these addresses.
    pub fn is_aligned(self, cells: usize, [input, output]: [Address; 2]) -> bool {
        input.is_multiple_of((cells * self.input.size()) as Address)
            && output.is_multiple_of((cells * self.output.size()) as Address)
    }

    /// Defines what `reduction.cuh` needs.
    pub fn add_to(self, spec: KernelSpec, cells: usize) -> KernelSpec {
        let [input, output] =
            if self.is_extremum() { [self.input.unsigned(); 2] } else { [self.input, self.value] };
        with_fold(spec, Fold { input, output, op: self.op })
            .number("EXTREMUM", self.is_extremum().into())
            .number("CELLS", cells)
    }

    /// Whether its kernels can read the input's own type. Most pairs of types are not in a pack.
    pub fn reads_input(self, target: Target) -> bool {
        let sums_halves =
            self.op == Op::Add && self.input.kind() == Kind::Float && self.value.size() == 4;
        !target.packed || self.input == self.value || sums_halves
    }

    /// The plan that the target has kernels for: this one, or the same on a cast input.
    pub fn readable(self, target: Target) -> Self {
        if self.reads_input(target) { self } else { Self { input: self.value, ..self } }
    }

    /// That plan and its input: this one, or a cast of it in scratch memory.
    ///
    /// # Safety
    /// `input` has `len` items of the plan's type.
    pub unsafe fn with_readable_input(
        self,
        gpu: &mut Gpu,
        input: Address,
        len: usize,
    ) -> Result<(Self, Address)> {
        if self.reads_input(gpu.target) {
            return Ok((self, input));
        }
        let [cast] = gpu.scratch([len * self.value.size()])?;
        let length = DeviceLength::new(Length { capacity: len, stored_bytes: 0 }, 0);
        // SAFETY: both arrays have `len` items of these types.
        unsafe { cast_on_gpu(gpu, (self.input, input), (self.value, cast), length) }?;
        Ok((self.readable(gpu.target), cast))
    }

    /// The plans whose kernels are compiled ahead.
    pub fn all(target: Target, coverage: Coverage) -> Vec<Self> {
        use ElementType::*;
        let argmin = Reduction::ArgMin(FloatOrder::NanLast);
        let covering = [
            (F32, F32, Op::Add.into()),
            (BF16, BF16, Op::Add.into()),
            (U8, U8, Op::Mul.into()),
            (I64, I64, Op::Min.into()),
            (F64, F64, Op::MaxOrNan.into()),
            (I64, F32, Reduction::Mean),
            (F16, U32, argmin),
            (F64, U32, argmin),
        ];
        let types = || ElementType::ALL.iter().copied();
        let pairs = types().flat_map(|input| types().map(move |output| (input, output)));
        let full = pairs.flat_map(|(input, output)| {
            Op::all(F32).map(Reduction::Op).chain([argmin]).map(move |it| (input, output, it))
        });
        let plans =
            coverage.pick(covering, full).into_iter().filter_map(|(input, output, reduction)| {
                Self::new(reduction, ("input", input.into()), output.into(), 0).ok()
            });
        plans.filter(|plan| plan.reads_input(target)).collect()
    }
}
