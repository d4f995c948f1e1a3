//! From a `.cu` file to a loaded kernel, one instantiation at a time.

use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::ffi::CStr;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{ptr, thread};

use arrayvec::ArrayVec;
use upsweep_cuda::{
    Fingerprint, Function, KernelCache, KernelPack, Launch, Module, Nvrtc, Program,
};

use super::{Address, CudaDevice, Target};
use crate::base::length::Length;
use crate::base::mirror::{Mirrored, assertions};
use crate::base::{Error, Result, lock, mirrored};

/// Pairs each file's name with its text.
macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!($name))),*] };
}
pub(crate) use embed;

const SHARED_HEADERS: &[(&str, &str)] = embed![
    "block.cuh",
    "claim.cuh",
    "convert.cuh",
    "core.cuh",
    "custom.cuh",
    "elementwise.cuh",
    "expression.cuh",
    "fetch.cuh",
    "hash.cuh",
    "hot_bins.cuh",
    "key_map.cuh",
    "lookback.cuh",
    "op.cuh",
    "pack.cuh",
    "queue.cuh",
    "regions.cuh",
    "rows.cuh",
    "segments.cuh",
    "signals.cuh",
    "smallest_first.cuh",
    "sorted.cuh",
    "status.cuh",
    "tile_fold.cuh",
    "tile_input.cuh",
    "tree.cuh",
    "visit.cuh",
    "warp.cuh"
];

/// Those of `headers`, as (name, text), that `source` includes, however indirectly. They are part of
/// a kernel's fingerprint, so an edit to any other leaves it in the cache.
fn included_by<'a>(source: &'a str, headers: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let file_name = |path| Path::new(path).file_name();
    let (mut included, mut unread) = (Vec::new(), vec![source]);
    while let Some(text) = unread.pop() {
        let lines = text.lines().filter_map(|line| line.trim_start().strip_prefix("#include"));
        for wanted in lines.filter_map(|line| line.split('"').nth(1)) {
            for &header in headers.iter().filter(|(name, _)| file_name(*name) == file_name(wanted))
            {
                if !included.contains(&header) {
                    included.push(header);
                    unread.push(header.1);
                }
            }
        }
    }
    included
}

/// A driver refuses PTX that states a later version than it knows, and NVRTC states its own. The
/// kernels need only that of the oldest supported driver, once they are rid of a later hint.
fn for_oldest_driver(ptx: &str) -> String {
    ptx.split_inclusive('\n')
        .filter(|line| !line.trim_start().starts_with(".pragma \"used_bytes_mask"))
        .map(|line| if line.starts_with(".version") { ".version 8.0\n" } else { line })
        .collect()
}

/// A `.cu` file with one kernel. Each is a `static`, and equal only to itself.
pub(crate) struct Source {
    entry: &'static CStr,
    /// The `.cu` file, then the headers of its folder, as (name, text).
    files: &'static [(&'static str, &'static str)],
    /// Whether all blocks must run at once, because they meet at barriers.
    cooperative: bool,
    arguments: fn() -> TypeId,
    assertions: fn(&CStr) -> String,
}

impl Source {
    /// `A` is the twin of the kernel's one parameter.
    pub const fn new<A: Mirrored>(
        entry: &'static CStr,
        files: &'static [(&'static str, &'static str)],
    ) -> Self {
        let (arguments, assertions) = (TypeId::of::<A>, assertions_for::<A>);
        Self { entry, files, cooperative: false, arguments, assertions }
    }

    pub const fn cooperative(self) -> Self {
        Self { cooperative: true, ..self }
    }

    #[inline]
    pub(super) fn check_arguments<A: Mirrored>(&self) -> Result<()> {
        if (self.arguments)() == TypeId::of::<A>() {
            return Ok(());
        }
        let problem = format!("gives {:?} the wrong arguments: {}", self.entry, type_name::<A>());
        Err(Error::invalid("by a bug in Upsweep, a launch", problem))
    }
}

/// CUDA that compiles only if the parameter of the kernel `entry` has the layout of `A`.
fn assertions_for<A: Mirrored>(entry: &CStr) -> String {
    let (entry, bytes) = (entry.to_string_lossy(), size_of::<A>());
    format!(
        "namespace upsweep_layout {{\n\
         template <class T> T parameter_of(void (*)(T));\n\
         using Mirrored = decltype(parameter_of({entry}));\n\
         static_assert(sizeof(Mirrored) == {bytes}, \"in Rust, the arguments are {bytes} bytes\");\n{}}}\n",
        assertions("Mirrored", A::FIELDS, 0)
    )
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Source {}

impl Hash for Source {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self, state);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Macro {
    Name(&'static str),
    Number(usize),
}

fn definition((name, value): &(&str, Macro)) -> String {
    match value {
        Macro::Name(value) => format!("{name}={value}"),
        Macro::Number(value) => format!("{name}={value}"),
    }
}

/// One instantiation of a kernel. The source sees `THREADS`, `SHARED_BYTES`, `HOPPER`, `PACKED` and
/// whatever else is defined here as macros.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct KernelSpec {
    source: &'static Source,
    target: Target,
    threads: usize,
    shared_bytes: usize,
    macros: ArrayVec<(&'static str, Macro), 20>,
    /// The user's code, which `custom.cuh` includes.
    snippet: Option<Arc<str>>,
    /// The printed program, which `expression.cuh` includes.
    expression: Option<Arc<str>>,
}

/// Each call looks its kernels up before the GPU can start, so this reads little: the macros' names
/// follow from the source, and their values make one word.
impl Hash for KernelSpec {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mix = |word: usize, value: usize| word.wrapping_mul(31).wrapping_add(value);
        let macros = self.macros.iter().fold(self.threads, |word, (_, value)| match *value {
            Macro::Name(name) => name.bytes().map(usize::from).fold(word, mix),
            Macro::Number(number) => mix(word, number),
        });
        (self.source, macros, &self.snippet, &self.expression).hash(state);
    }
}

impl KernelSpec {
    pub fn new(source: &'static Source, target: Target, threads: usize) -> Self {
        let (macros, snippet, expression) = Default::default();
        Self { source, target, threads, shared_bytes: 0, macros, snippet, expression }
    }

    /// All those of `lists`, which must number `N`.
    #[cfg(feature = "text")]
    pub fn joined<const N: usize>(lists: &[&[Self]]) -> [Self; N] {
        lists.concat().try_into().unwrap_or_else(|all: Vec<_>| panic!("{} kernels", all.len()))
    }

    /// Gives each block dynamic shared memory.
    pub fn shared_bytes(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    pub fn snippet(self, source: Arc<str>) -> Self {
        Self { snippet: Some(source), ..self }
    }

    pub fn expression(self, source: Arc<str>) -> Self {
        Self { expression: Some(source), ..self }
    }

    pub fn name(mut self, name: &'static str, value: &'static str) -> Self {
        self.macros.push((name, Macro::Name(value)));
        self
    }

    pub fn number(mut self, name: &'static str, value: usize) -> Self {
        self.macros.push((name, Macro::Number(value)));
        self
    }

    /// Calls `step` with what NVRTC is given. `architecture` is its name for one.
    fn with_program<T>(&self, architecture: &str, step: impl FnOnce(&Program) -> T) -> T {
        let implied = [
            ("THREADS", Macro::Number(self.threads)),
            ("SHARED_BYTES", Macro::Number(self.shared_bytes)),
            ("HOPPER", Macro::Number(self.target.has_hopper_instructions().into())),
            ("PACKED", Macro::Number(self.target.packed.into())),
        ];
        let macros = implied.iter().chain(&self.macros).map(|it| format!("-D{}", definition(it)));
        // Contracting a multiply and an add would round differently from the CPU.
        let fixed = ["-std=c++17", "--fmad=false", "-default-device"].map(String::from);
        let architecture = format!("-arch={architecture}");
        let (name, source) = self.source.files[0];
        let snippet = self.snippet.as_deref().map(|text| ("snippet.cu", text));
        let expression = self.expression.as_deref().map(|text| ("expression.cu", text));
        let users =
            [snippet.as_slice(), expression.as_slice(), &[upsweep_expr::cuda::HEADER]].concat();
        let offered = [SHARED_HEADERS, &self.source.files[1..], &users].concat();
        let program = Program {
            name,
            source: &format!("{source}\n{}", (self.source.assertions)(self.source.entry)),
            headers: &included_by(source, &offered),
            options: [architecture].into_iter().chain(fixed).chain(macros).collect(),
        };
        step(&program)
    }

    /// The cubin, from the disk cache or the compiler.
    pub fn compile(&self) -> Result<Vec<u8>> {
        let (cache, nvrtc) = (KernelCache::from_environment(), Nvrtc::get()?);
        let architecture = format!("sm_{}", self.target.architecture);
        Ok(self.with_program(&architecture, |program| cache.cubin(nvrtc, program))?)
    }

    /// What a pack holds of this kernel, from the disk cache or the compiler.
    pub fn compile_for_pack(&self) -> Result<(Fingerprint, String)> {
        let (cache, nvrtc) = (KernelCache::from_environment(), Nvrtc::get()?);
        self.with_program(self.target.virtual_architecture(), |program| {
            Ok((program.fingerprint(), for_oldest_driver(&cache.ptx(nvrtc, program)?)))
        })
    }

    pub fn entry(&self) -> &'static CStr {
        self.source.entry
    }

    /// The user's code, if it has any.
    pub fn snippet_source(&self) -> Option<&str> {
        self.expression.as_deref().or(self.snippet.as_deref())
    }

    fn load_module(&self, device: &CudaDevice) -> Result<Arc<Module>> {
        if let Some(pack) = KernelPack::installed().filter(|_| self.target.packed) {
            let architecture = self.target.virtual_architecture();
            if let Some(ptx) = self.with_program(architecture, |program| pack.ptx(program)) {
                // SAFETY: the driver checks PTX, and there are no options.
                return Ok(unsafe { Module::load_with(&device.context, &ptx, &[]) }?.0);
            }
            Nvrtc::get().map_err(|cause| {
                let what = match self.snippet_source() {
                    Some(text) if text.contains(upsweep_expr::cuda::HEADER.0) => {
                        "an expression".to_owned()
                    }
                    Some(_) => "a CUDA snippet".to_owned(),
                    None => format!(
                        "the kernel {:?} with {}, which is not built in,",
                        self.source.entry,
                        self.macros.iter().map(definition).collect::<Vec<_>>().join(" ")
                    ),
                };
                Error::Unavailable { reason: format!("{what} needs NVRTC: {cause}") }
            })?;
        }
        let cubin = self.compile().inspect_err(|error| {
            if matches!(error, Error::Compile { .. }) && self.snippet_source().is_none() {
                device.give_up_on_compiler();
            }
        })?;
        // SAFETY: the cubin is fresh from the compiler, or has passed the cache's checks.
        Ok(unsafe { Module::load(&device.context, &cubin) }?)
    }

    fn load(&self, device: &CudaDevice) -> Result<Kernel> {
        let function = self.load_module(device)?.function(self.source.entry)?;
        let (threads, shared_bytes) = (self.threads as u32, self.shared_bytes as u32);
        function.set_attribute(Function::MAX_DYNAMIC_SHARED_BYTES, shared_bytes as i32)?;
        let cooperative = self.source.cooperative;
        let blocks = match cooperative {
            true => function.reserve_shared_memory(threads, shared_bytes)?,
            false => function.blocks_per_multiprocessor(threads, shared_bytes)?,
        };
        let resident_blocks = blocks * device.multiprocessors;
        let shape = Launch { grid: [1; 3], block: [threads, 1, 1], shared_bytes, cooperative };
        Ok(Kernel { source: self.source, function, shape, resident_blocks })
    }
}

/// A kernel that is ready to launch.
pub(crate) struct Kernel {
    pub(super) source: &'static Source,
    pub(super) function: Function,
    pub(super) shape: Launch,
    /// How many blocks the context's multiprocessors run at once.
    pub resident_blocks: u32,
}

/// A device's kernels. Each has a lock of its own, so that a compilation holds up only the threads
/// that need it.
#[derive(Default)]
pub(super) struct LoadedKernels {
    slots: Mutex<HashMap<KernelSpec, Arc<Slot>>>,
}

type Slot = Mutex<Option<Arc<Kernel>>>;

impl LoadedKernels {
    pub fn has(&self, spec: &KernelSpec) -> bool {
        let slot = lock(&self.slots).get(spec).cloned();
        slot.is_some_and(|slot| slot.try_lock().is_ok_and(|kernel| kernel.is_some()))
    }

    pub fn get<const N: usize>(
        &self,
        device: &CudaDevice,
        specs: [KernelSpec; N],
    ) -> Result<[Arc<Kernel>; N]> {
        let slots =
            specs.each_ref().map(|spec| lock(&self.slots).entry(spec.clone()).or_default().clone());
        let get = |index: usize| -> Result<Arc<Kernel>> {
            let mut slot = lock(&slots[index]);
            match &*slot {
                Some(kernel) => Ok(kernel.clone()),
                None => Ok(slot.insert(Arc::new(specs[index].load(device)?)).clone()),
            }
        };
        if slots[1..].iter().any(|slot| lock(slot).is_none()) {
            // Only a head start: whatever fails here is tried again, and reported, below.
            thread::scope(|scope| {
                for index in 1..N {
                    let _ = thread::Builder::new().spawn_scoped(scope, move || get(index));
                }
                get(0)
            })?;
        }
        let kernels: ArrayVec<_, N> = (0..N).map(get).collect::<Result<_>>()?;
        Ok(std::array::from_fn(|index| kernels[index].clone()))
    }
}

mirrored! {
    /// `Length` of `core.cuh`.
    pub(crate) struct DeviceLength {
        pub capacity: u64,
        stored: Address,
        stored_bytes: u64,
    }
}

impl DeviceLength {
    pub fn new(length: Length, stored: Address) -> Self {
        Self { capacity: length.capacity as u64, stored, stored_bytes: length.stored_bytes as u64 }
    }
}

#[test]
fn a_kernel_gets_just_the_headers_that_it_reaches() {
    let headers =
        [("a.cuh", "#include \"../b.cuh\""), ("../b.cuh", "#include \"a.cuh\""), ("c.cuh", "")];
    assert_eq!(included_by("// c.cuh\n#include \"a.cuh\"", &headers), headers[..2]);
}
