//! The user's kernels, and launching them.

use std::ffi::c_void;

use upsweep::module::{Arguments, Function, Launch};

use super::properties::{cache_preference, upsweep_cache_preference};
use crate::array::{Array, upsweep_array};
use crate::call::{Call, on_stream};
use crate::handle::{self, Object};
use crate::memory::{Text, answer, list, required};
use crate::objects::upsweep_stream;
use crate::status::*;

/// A kernel of a module.
pub struct upsweep_kernel(pub(super) Function);

impl Object for upsweep_kernel {
    const KIND: &str = "kernel";
}

/// The shape of a launch. A grid without blocks launches nothing.
#[repr(C)]
pub struct upsweep_launch {
    /// The blocks along x, y and z.
    grid: [u32; 3],
    /// The threads of each.
    block: [u32; 3],
    /// Each block's dynamic shared memory. Above 48 KiB, set "max-dynamic-shared-bytes" first.
    shared_bytes: u32,
    /// Not zero to run all blocks at once, so that they may wait for each other.
    cooperative: u32,
}

impl upsweep_launch {
    pub(super) fn shape(&self) -> Launch {
        let launch = Launch::new(self.grid, self.block).shared_bytes(self.shared_bytes);
        if self.cooperative != 0 { launch.cooperative() } else { launch }
    }
}

/// An argument of a kernel. Exactly one of the three pointers is not NULL.
#[repr(C)]
pub struct upsweep_argument {
    /// An array that the kernel only reads; it gets the address.
    input: Option<&'static upsweep_array>,
    /// An array that it writes, and may read.
    output: Option<&'static upsweep_array>,
    /// A number or a struct, which is copied.
    value: *const c_void,
    /// The size of `value`.
    value_bytes: usize,
}

enum Argument<'a> {
    Input(Array),
    Output(Array),
    Value(&'a [u8]),
}

/// # Safety
/// `given` has `count` arguments, whose values have their sizes.
pub(super) unsafe fn with_arguments<T>(
    call: &Call,
    given: *const upsweep_argument,
    count: usize,
    body: impl FnOnce(Arguments) -> upsweep::Result<T>,
) -> Result<T> {
    let check = |argument: &upsweep_argument| match (
        argument.input,
        argument.output,
        argument.value.is_null(),
    ) {
        (input @ Some(_), None, true) => call.input("an input", input).map(Argument::Input),
        (None, output @ Some(_), true) => call.output("an output", output).map(Argument::Output),
        (None, None, false) => {
            // SAFETY: the header says that a value has `value_bytes` bytes.
            unsafe { list("a value", argument.value.cast(), argument.value_bytes) }
                .map(Argument::Value)
        }
        _ => Err(Failure::invalid("an argument", "must set one of input, output and value")),
    };
    // SAFETY: the header says that there are `count` arguments.
    let mut checked = unsafe { list("arguments", given, count) }?
        .iter()
        .map(check)
        .collect::<Result<Vec<_>>>()?;
    let mut arguments = Arguments::new();
    for argument in &mut checked {
        arguments = match argument {
            Argument::Input(array) => arguments.input(array.bytes()),
            Argument::Output(array) => arguments.output(array.bytes_mut()),
            Argument::Value(bytes) => arguments.value_bytes(bytes),
        };
    }
    Ok(body(arguments)?)
}

/// Queues a kernel, in order with all other use of its arrays. From driver 550 on, the number and
/// sizes of the arguments are checked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_kernel_launch(
    stream: *const upsweep_stream,
    kernel: *const upsweep_kernel,
    launch: Option<&upsweep_launch>,
    arguments: *const upsweep_argument,
    argument_count: usize,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (kernel, launch) = (handle::get(kernel)?, required("launch", launch)?.shape());
        // SAFETY: the caller gives so many arguments, and vouches that they suit the kernel.
        unsafe {
            with_arguments(call, arguments, argument_count, |it| {
                stream.launch(&kernel.0, launch, it)
            })
        }
    })
}

/// Reads an attribute, such as "registers" or "max-threads-per-block". The error for an unknown name
/// lists them all.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_kernel_attribute(
    kernel: *const upsweep_kernel,
    name: Text,
    value: Option<&mut i32>,
) -> upsweep_status {
    answer(value, || Ok(handle::get(kernel)?.0.attribute(name.get("name")?.parse()?)?))
}

/// Sets "max-dynamic-shared-bytes" or "shared-carveout".
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_kernel_set_attribute(
    kernel: *const upsweep_kernel,
    name: Text,
    value: i32,
) -> upsweep_status {
    guard(|| Ok(handle::get(kernel)?.0.set_attribute(name.get("name")?.parse()?, value)?))
}

/// Overrides the device's preference.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_kernel_set_cache_preference(
    kernel: *const upsweep_kernel,
    preference: upsweep_cache_preference,
) -> upsweep_status {
    guard(|| Ok(handle::get(kernel)?.0.set_cache_preference(cache_preference(preference)?)?))
}

/// How many blocks of this size one multiprocessor runs at once.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_kernel_blocks_per_multiprocessor(
    kernel: *const upsweep_kernel,
    threads: u32,
    shared_bytes: u32,
    blocks: Option<&mut u32>,
) -> upsweep_status {
    answer(blocks, || {
        Ok(handle::get(kernel)?.0.blocks_per_multiprocessor(threads, shared_bytes)?)
    })
}

/// The block size that keeps the most threads resident.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_kernel_best_block_size(
    kernel: *const upsweep_kernel,
    shared_bytes: u32,
    threads: Option<&mut u32>,
) -> upsweep_status {
    answer(threads, || Ok(handle::get(kernel)?.0.best_block_size(shared_bytes)?))
}

/// The `CUfunction`, which is valid while the kernel lives.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_kernel_cuda(
    kernel: *const upsweep_kernel,
    function: Option<&mut *mut c_void>,
) -> upsweep_status {
    answer(function, || Ok(handle::get(kernel)?.0.raw_handle()))
}

/// Destroys the handle.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_kernel_destroy(kernel: *mut upsweep_kernel) -> upsweep_status {
    handle::destroy(kernel)
}
