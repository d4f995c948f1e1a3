//! Compiling, linking and loading the user's code.

use std::ffi::c_void;

use upsweep::module::{self, CodeKind, JitOptions, Module, Program};

use super::device::upsweep_device;
use super::kernel::upsweep_kernel;
use crate::handle::{self, Object};
use crate::memory::{Text, answer_bytes, choice, list, sized, upsweep_bytes};
use crate::objects::upsweep_buffer;
use crate::status::*;

/// CUDA C++ with its headers and options. Compiling it needs NVRTC.
#[repr(C)]
pub struct upsweep_program {
    /// `sizeof(upsweep_program)`.
    size: usize,
    /// The file name that messages show.
    name: Text,
    /// The source.
    source: Text,
    /// The names that `#include` finds.
    header_names: *const Text,
    /// Their texts.
    header_texts: *const Text,
    /// The number of headers.
    header_count: usize,
    /// NVRTC's options, such as "-DTILE=64".
    options: *const Text,
    /// Their number.
    option_count: usize,
}

/// # Safety
/// `given` is as the header describes it.
unsafe fn program(given: *const upsweep_program) -> Result<Program> {
    // SAFETY: every field may be zero, and the caller gives the size and the counts.
    let (given, names, texts, options) = unsafe {
        let given = sized("the program", given)?;
        let names = list("header_names", given.header_names, given.header_count)?;
        let texts = list("header_texts", given.header_texts, given.header_count)?;
        let options = list("options", given.options, given.option_count)?;
        (given, names, texts, options)
    };
    let mut program = Program::new(given.name.get("name")?, given.source.get("source")?);
    for (name, text) in names.iter().zip(texts) {
        program = program.header(name.get("a header's name")?, text.get("a header")?);
    }
    options.iter().try_fold(program, |program, option| Ok(program.option(option.get("an option")?)))
}

/// The machine code for `architecture`, such as 90 for `sm_90`. It needs no GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_program_cubin(
    source: *const upsweep_program,
    architecture: u32,
    cubin: Option<&mut upsweep_bytes>,
) -> upsweep_status {
    // SAFETY: the header says that a source's pointers have what it counts.
    answer_bytes(cubin, || Ok(unsafe { program(source) }?.cubin(architecture)?))
}

/// The PTX for `architecture` and later ones. It needs no GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_program_ptx(
    source: *const upsweep_program,
    architecture: u32,
    ptx: Option<&mut upsweep_bytes>,
) -> upsweep_status {
    // SAFETY: the header says that a source's pointers have what it counts.
    answer_bytes(ptx, || Ok(unsafe { program(source) }?.ptx(architecture)?))
}

/// Options of the driver's compiler and linker. Zeros, or NULL, stand for the defaults.
#[repr(C)]
pub struct upsweep_jit_options {
    /// `sizeof(upsweep_jit_options)`.
    size: usize,
    /// The most registers for a thread.
    max_registers: u32,
    /// A block size that the use of registers should allow.
    threads_per_block: u32,
    /// How far below 4, the highest, the level of optimisation is.
    less_optimization: u32,
    /// Such as 90 for `sm_90`; the device's by default.
    architecture: u32,
    /// Above zero if global loads go through the first-level cache, and below zero if not.
    caches_loads: i32,
    /// Above zero to use a fat binary's PTX where no cubin matches, and below zero its nearest cubin.
    prefers_ptx: i32,
    /// Not zero to add what a debugger needs.
    debug_info: u16,
    /// Not zero to add the line numbers that a profiler needs.
    line_info: u16,
    /// Not zero to log each kernel's use of registers and memory.
    verbose: u32,
}

/// # Safety
/// `given` is null, or has the size that it says.
unsafe fn jit_options(given: *const upsweep_jit_options) -> Result<JitOptions> {
    const HIGHEST_LEVEL: u32 = 4;
    // SAFETY: the struct starts with its size, and every field may be zero.
    let given = unsafe { sized("options", given) }?;
    let number = |value: u32| (value != 0).then_some(value);
    let answer = |value: i32| (value != 0).then_some(value > 0);
    let mut options = JitOptions::default();
    options.max_registers = number(given.max_registers);
    options.threads_per_block = number(given.threads_per_block);
    options.optimization_level =
        number(given.less_optimization).map(|less| HIGHEST_LEVEL.saturating_sub(less));
    options.architecture = number(given.architecture);
    options.caches_loads = answer(given.caches_loads);
    options.prefers_ptx = answer(given.prefers_ptx);
    options.debug_info = given.debug_info != 0;
    options.line_info = given.line_info != 0;
    options.verbose = given.verbose != 0;
    Ok(options)
}

/// A kind of input to the linker. The numbers are the driver's.
pub type upsweep_code_kind = u32;
/// Machine code.
pub const UPSWEEP_CUBIN: upsweep_code_kind = 0;
/// PTX text.
pub const UPSWEEP_PTX: upsweep_code_kind = 1;
/// A fat binary.
pub const UPSWEEP_FATBINARY: upsweep_code_kind = 2;
/// A host object with device code in it.
pub const UPSWEEP_OBJECT: upsweep_code_kind = 3;
/// An archive of such objects.
pub const UPSWEEP_LIBRARY: upsweep_code_kind = 4;

const CODE_KINDS: &[(upsweep_code_kind, CodeKind)] = &[
    (UPSWEEP_CUBIN, CodeKind::Cubin),
    (UPSWEEP_PTX, CodeKind::Ptx),
    (UPSWEEP_FATBINARY, CodeKind::Fatbinary),
    (UPSWEEP_OBJECT, CodeKind::Object),
    (UPSWEEP_LIBRARY, CodeKind::Library),
];

/// An input to the linker. A binary must be whole: the driver trusts the sizes in its headers.
#[repr(C)]
pub struct upsweep_code {
    /// The first byte.
    data: *const c_void,
    /// The number of bytes.
    len: usize,
    /// What they are.
    kind: upsweep_code_kind,
}

/// Links `input_count` inputs into a cubin for a GPU. `log`, unless NULL, gets what the linker said.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_link(
    device: *const upsweep_device,
    inputs: *const upsweep_code,
    input_count: usize,
    options: *const upsweep_jit_options,
    cubin: Option<&mut upsweep_bytes>,
    log: Option<&mut upsweep_bytes>,
) -> upsweep_status {
    answer_bytes(cubin, || {
        // SAFETY: the caller gives so many inputs, each of which has its length and is whole.
        let linked = unsafe {
            let inputs = list("inputs", inputs, input_count)?.iter().map(|input| {
                Ok((
                    choice("kind", input.kind, CODE_KINDS)?,
                    list("an input", input.data.cast(), input.len)?,
                ))
            });
            module::link(
                &handle::get(device)?.0,
                &inputs.collect::<Result<Vec<_>>>()?,
                &jit_options(options)?,
            )
        }?;
        if let Some(log) = log {
            *log = upsweep_bytes::new(linked.log)?;
        }
        Ok(linked.cubin)
    })
}

/// Kernels and globals that are loaded on a GPU.
pub struct upsweep_module(Module);

impl Object for upsweep_module {
    const KIND: &str = "module";
}

/// Compiles a program for the device, or takes it from the kernel cache, and loads it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_module_compile(
    device: *const upsweep_device,
    source: *const upsweep_program,
    module: Option<&mut *mut upsweep_module>,
) -> upsweep_status {
    handle::create(module, || {
        // SAFETY: the header says that a source's pointers have what it counts.
        let program = unsafe { program(source) }?;
        Ok(upsweep_module(Module::compile(&handle::get(device)?.0, &program)?))
    })
}

/// Loads `len` bytes of PTX, or a whole cubin or fat binary. It needs no NVRTC.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_module_load(
    device: *const upsweep_device,
    code: *const c_void,
    len: usize,
    options: *const upsweep_jit_options,
    module: Option<&mut *mut upsweep_module>,
) -> upsweep_status {
    handle::create(module, || {
        // SAFETY: the caller gives so many bytes, which are whole.
        Ok(upsweep_module(unsafe {
            Module::load(
                &handle::get(device)?.0,
                list("code", code.cast(), len)?,
                &jit_options(options)?,
            )
        }?))
    })
}

/// What the driver's compiler said while loading it.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_module_log(
    module: *const upsweep_module,
    log: Option<&mut upsweep_bytes>,
) -> upsweep_status {
    answer_bytes(log, || Ok(handle::get(module)?.0.log().to_owned()))
}

/// A kernel, by its linker name: its plain name if it is `extern "C"`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_module_kernel(
    module: *const upsweep_module,
    name: Text,
    kernel: Option<&mut *mut upsweep_kernel>,
) -> upsweep_status {
    handle::create(kernel, || {
        Ok(upsweep_kernel(handle::get(module)?.0.function(name.get("name")?)?))
    })
}

/// A `__device__` or `__constant__` variable, whose use is ordered with the module's launches.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_module_global(
    module: *const upsweep_module,
    name: Text,
    buffer: Option<&mut *mut upsweep_buffer>,
) -> upsweep_status {
    handle::create(buffer, || Ok(upsweep_buffer(handle::get(module)?.0.global(name.get("name")?)?)))
}

/// Destroys the handle. Its kernels, globals and graphs keep the module loaded.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_module_destroy(module: *mut upsweep_module) -> upsweep_status {
    handle::destroy(module)
}
