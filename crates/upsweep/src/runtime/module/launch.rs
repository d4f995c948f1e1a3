//! Launching the user's kernels.

use bytemuck::{NoUninit, Pod};
use smallvec::SmallVec;
use upsweep_cuda::KernelArguments;

use super::{Function, FunctionAttribute};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::{Error, Result};
use crate::runtime::view::Region;
use crate::runtime::{Job, Operand, Stream, View, ViewMut};

/// The limits of every supported card.
const LARGEST_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const LARGEST_BLOCK: [u32; 3] = [1024, 1024, 64];

type Operands<'a> = SmallVec<[Operand<'a>; 4]>;

/// The shape of a launch. A grid without blocks launches nothing.
#[derive(Clone, Copy, Debug)]
pub struct Launch(upsweep_cuda::Launch);

impl Launch {
    /// Blocks, and the threads of each, along x, y and z.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self(upsweep_cuda::Launch { grid, block, shared_bytes: 0, cooperative: false })
    }

    /// Enough blocks of `threads` threads along x for one thread an item.
    pub fn covering(items: usize, threads: u32) -> Self {
        let blocks = items.div_ceil(threads.max(1) as usize).try_into().unwrap_or(u32::MAX);
        Self::new([blocks, 1, 1], [threads, 1, 1])
    }

    /// Gives each block dynamic shared memory. For more than 48 KiB, first set
    /// [`FunctionAttribute::MaxDynamicSharedBytes`].
    pub fn shared_bytes(self, shared_bytes: u32) -> Self {
        Self(upsweep_cuda::Launch { shared_bytes, ..self.0 })
    }

    /// Runs all blocks at once, so that they may wait for each other.
    pub fn cooperative(self) -> Self {
        Self(upsweep_cuda::Launch { cooperative: true, ..self.0 })
    }

    fn check(&self, function: &Function) -> Result<()> {
        let upsweep_cuda::Launch { grid, block, shared_bytes, .. } = self.0;
        let exceeds = |sizes: [u32; 3], most: [u32; 3]| {
            sizes.iter().zip(most).any(|(&size, most)| size > most)
        };
        let (name, most_threads) = (function.name(), function.0.most_threads);
        let most_shared = || function.attribute(FunctionAttribute::MaxDynamicSharedBytes);
        let problem = if exceeds(grid, LARGEST_GRID) {
            format!("has a grid of {grid:?}; the largest is {LARGEST_GRID:?}")
        } else if exceeds(block, LARGEST_BLOCK)
            || !(1..=most_threads).contains(&block.iter().product())
        {
            format!(
                "has blocks of {block:?}; {name} takes 1 to {most_threads} threads, within {LARGEST_BLOCK:?}"
            )
        } else if shared_bytes > 0 && shared_bytes > most_shared()? as u32 {
            format!("has {shared_bytes} shared bytes; {name} is allowed {}", most_shared()?)
        } else {
            return Ok(());
        };
        Err(Error::invalid("launch", problem))
    }
}

/// A kernel's arguments, in the order of its parameters.
#[derive(Default)]
pub struct Arguments<'a> {
    values: KernelArguments,
    operands: Operands<'a>,
}

impl<'a> Arguments<'a> {
    /// No arguments yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A number, or a `#[repr(C)]` struct of them.
    pub fn value<T: NoUninit>(self, value: T) -> Self {
        self.value_bytes(bytemuck::bytes_of(&value))
    }

    /// [`Arguments::value`] for the C API. Not part of the stable API.
    #[doc(hidden)]
    pub fn value_bytes(mut self, value: &[u8]) -> Self {
        self.values.push(value);
        self
    }

    /// A pointer to part of a buffer that the kernel only reads.
    pub fn input<T: Pod>(self, items: impl Into<View<'a, T>>) -> Self {
        self.pointer(Operand::read("an input", items.into()))
    }

    /// A pointer to part of a buffer that the kernel writes, and may read.
    pub fn output<T: Pod>(self, items: impl Into<ViewMut<'a, T>>) -> Self {
        self.pointer(Operand::update("an output", items.into()))
    }

    fn pointer(mut self, operand: Operand<'a>) -> Self {
        self.operands.push(operand);
        self.value(operand.region.address())
    }

    fn check(&self, function: &Function) -> Result<()> {
        if let Some(operand) = self.operands.iter().find(|operand| operand.is_host_slice()) {
            return Err(Error::invalid(
                operand.name,
                "is a host slice; upload it, or use a pinned buffer",
            ));
        }
        let given = self.values.sizes();
        match &function.0.parameter_sizes {
            Some(wanted) if wanted != given => {
                let problem =
                    format!("have the sizes {given:?}, but {} takes {wanted:?}", function.name());
                Err(Error::invalid("arguments", problem))
            }
            _ => Ok(()),
        }
    }
}

impl Stream {
    /// Queues a kernel, in order with all other use of its inputs and outputs.
    ///
    /// From driver 550 on, the number and sizes of the arguments are checked.
    ///
    /// # Safety
    /// The arguments must have the types of the kernel's parameters. The kernel must stay within
    /// its inputs, outputs and globals, and must not write its inputs.
    pub unsafe fn launch(
        &self,
        function: &Function,
        launch: Launch,
        arguments: Arguments,
    ) -> Result<()> {
        self.device().gpu("a kernel")?;
        let (job, operands) = KernelCall::new(function, launch, arguments)?;
        self.submit_list(job, &operands)
    }
}

pub(in crate::runtime) struct KernelCall {
    function: Function,
    launch: upsweep_cuda::Launch,
    values: KernelArguments,
}

impl KernelCall {
    #[inline]
    pub fn new<'a, 'b: 'a>(
        function: &'a Function,
        launch: Launch,
        arguments: Arguments<'b>,
    ) -> Result<(Self, Operands<'a>)> {
        launch.check(function)?;
        arguments.check(function)?;
        let region =
            Region { start: std::ptr::null_mut(), bytes: 0, owner: Some(&function.0.module) };
        let mut operands = Operands::from_slice(&arguments.operands);
        operands.push(Operand { name: "the kernel", region, reads: true, writes: false });
        Ok((
            Self { function: function.clone(), launch: launch.0, values: arguments.values },
            operands,
        ))
    }

    pub fn name(&self) -> &str {
        self.function.name()
    }
}

impl Job<0> for KernelCall {
    const NAME: &str = "kernel";

    fn run_on_cpu(&self, _: &mut Cpu, _: [HostArray; 0]) -> Result<()> {
        Err(Error::not_on_cpu("a kernel"))
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, _: [Address; 0]) -> Result<()> {
        if self.launch.grid.contains(&0) {
            return Ok(());
        }
        // SAFETY: whoever made the call vouched for the kernel and its arguments.
        unsafe { gpu.launch_function(&self.function.0.loaded, self.launch, &self.values) }
    }
}
