//! NVRTC, the compiler that turns CUDA C++ into cubins. It needs no GPU.

mod search;

use std::ffi::{CString, c_char, c_int};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::OnceLock;

use libloading::Library;
use sha2::{Digest, Sha256};

use crate::abi::Handle;
use crate::driver::function_table;
use crate::{Error, Result, driver_version};

function_table!(Functions {
    nvrtcVersion(*mut c_int, *mut c_int);
    nvrtcGetNumSupportedArchs(*mut c_int);
    nvrtcGetSupportedArchs(*mut c_int);
    nvrtcCreateProgram(
        *mut Handle, *const c_char, *const c_char, c_int, *const *const c_char, *const *const c_char
    );
    nvrtcDestroyProgram(*mut Handle);
    nvrtcCompileProgram(Handle, c_int, *const *const c_char);
    nvrtcGetProgramLogSize(Handle, *mut usize);
    nvrtcGetProgramLog(Handle, *mut u8);
    nvrtcGetCUBINSize(Handle, *mut usize);
    nvrtcGetCUBIN(Handle, *mut u8);
    nvrtcGetPTXSize(Handle, *mut usize);
    nvrtcGetPTX(Handle, *mut u8);
});

/// The major versions that compile our kernels, the preferred one first.
const MAJOR_VERSIONS: [u32; 2] = [13, 12];

/// Everything that decides what the compiler makes.
#[derive(Clone, Debug)]
pub struct Program<'a> {
    /// The file name that messages show.
    pub name: &'a str,
    /// CUDA C++.
    pub source: &'a str,
    /// What `#include` finds, as (name, text).
    pub headers: &'a [(&'a str, &'a str)],
    /// Compiler options, the architecture among them.
    pub options: Vec<String>,
}

/// The SHA-256 of a [`Program`].
pub type Fingerprint = [u8; 32];

impl Program<'_> {
    /// What tells this program from every other.
    pub fn fingerprint(&self) -> Fingerprint {
        let headers = self.headers.iter().flat_map(|&(name, text)| [name, text]);
        let options = self.options.iter().map(String::as_str);
        let mut hash = Sha256::new();
        hash.update((self.headers.len() as u64).to_le_bytes());
        for part in [self.name, self.source].into_iter().chain(headers).chain(options) {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        hash.finalize().into()
    }
}

/// The loaded compiler.
pub struct Nvrtc {
    functions: Functions,
    version: (u32, u32),
    path: PathBuf,
}

impl Nvrtc {
    /// The compiler, found and opened once for the process.
    pub fn get() -> Result<&'static Self> {
        static NVRTC: OnceLock<Result<Nvrtc>> = OnceLock::new();
        NVRTC.get_or_init(Self::find).as_ref().map_err(Clone::clone)
    }

    /// Has the search begin with these folders, such as those of a Python interpreter's packages.
    /// Only the first call counts, and only before [`Nvrtc::get`].
    pub fn look_first_in(folders: Vec<PathBuf>) {
        _ = search::FIRST_FOLDERS.set(folders);
    }

    fn find() -> Result<Self> {
        // A driver cannot load code from a compiler of a later major version.
        let newest = driver_version().map_or(u32::MAX, |(major, _)| major);
        let majors: Vec<u32> = MAJOR_VERSIONS.into_iter().filter(|&m| m <= newest).collect();
        let Some(&wanted) = majors.first() else {
            return Err(Error::Unavailable(format!(
                "the NVIDIA driver is too old: it supports CUDA {newest}; install driver 525 or \
                 later"
            )));
        };
        if let Some(path) = std::env::var_os("UPSWEEP_NVRTC").filter(|path| !path.is_empty()) {
            let path = PathBuf::from(path);
            return Self::open(&search::within(&path, &majors), &majors).map_err(|reason| {
                Error::Unavailable(format!("UPSWEEP_NVRTC is {}, which {reason}", path.display()))
            });
        }
        let mut candidates = majors.iter().flat_map(|&major| search::usual_places(major));
        candidates.find_map(|path| Self::open(&path, &majors).ok()).ok_or_else(|| {
            let wheel = if wanted == 12 { "nvidia-cuda-nvrtc-cu12" } else { "nvidia-cuda-nvrtc" };
            Error::Unavailable(format!(
                "NVRTC was not found; install the CUDA {wanted} toolkit, or run `pip install \
                 '{wheel}=={wanted}.*'`, or set UPSWEEP_NVRTC to the path of {}",
                search::file_name(wanted)
            ))
        })
    }

    fn open(path: &Path, majors: &[u32]) -> std::result::Result<Self, String> {
        // SAFETY: NVRTC's initialisers have no preconditions, and the user chose any other path.
        let library = unsafe { Library::new(path) }.map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            format!("could not be loaded: {cause}")
        })?;
        // SAFETY: the table's signatures are those of `nvrtc.h`.
        let functions = unsafe { Functions::resolve(library) }
            .map_err(|missing| format!("is not NVRTC 12 or 13: it lacks {missing}"))?;
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the outputs are writable.
        unsafe { (functions.nvrtcVersion)(&mut major, &mut minor) };
        let version = (major as u32, minor as u32);
        if !majors.contains(&version.0) {
            return Err(format!("is NVRTC {major}.{minor}; use version {} here", majors[0]));
        }
        search::load_builtins_beside(path, version);
        Ok(Self { functions, version, path: path.to_owned() })
    }

    /// The version, as (major, minor).
    pub fn version(&self) -> (u32, u32) {
        self.version
    }

    /// The path or name that it was opened by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it compiles for `architecture`, such as 90 for `sm_90`.
    pub fn supports(&self, architecture: u32) -> bool {
        let mut count = 0;
        // SAFETY: `count` is writable.
        unsafe { (self.functions.nvrtcGetNumSupportedArchs)(&mut count) };
        let mut supported = vec![0; count as usize];
        // SAFETY: `supported` has the length that the compiler asked for.
        unsafe { (self.functions.nvrtcGetSupportedArchs)(supported.as_mut_ptr()) };
        supported.contains(&(architecture as c_int))
    }

    /// Compiles `program` to a cubin.
    pub fn compile(&self, program: &Program) -> Result<Vec<u8>> {
        self.translate(program, self.functions.nvrtcGetCUBINSize, self.functions.nvrtcGetCUBIN)
    }

    /// Compiles `program` to PTX.
    pub fn compile_to_ptx(&self, program: &Program) -> Result<String> {
        let text =
            self.translate(program, self.functions.nvrtcGetPTXSize, self.functions.nvrtcGetPTX)?;
        Ok(String::from_utf8_lossy(&text).trim_end_matches('\0').to_owned())
    }

    fn translate(&self, program: &Program, get_size: GetSize, get: Get) -> Result<Vec<u8>> {
        let failure = |log: String| Error::Compile { name: program.name.to_owned(), log };
        let c_strings = |texts: &mut dyn Iterator<Item = &str>| {
            CStrings::new(texts).ok_or_else(|| failure("its text holds a zero byte".to_owned()))
        };
        let main = c_strings(&mut [program.source, program.name].into_iter())?;
        let header_names = c_strings(&mut program.headers.iter().map(|header| header.0))?;
        let header_texts = c_strings(&mut program.headers.iter().map(|header| header.1))?;
        let options = c_strings(&mut program.options.iter().map(String::as_str))?;

        let nvrtc = &self.functions;
        let mut handle = null_mut();
        // SAFETY: the arrays hold as many C strings as stated, and the handle is used only between
        // its successful creation and its destruction.
        unsafe {
            let status = (nvrtc.nvrtcCreateProgram)(
                &mut handle,
                main.pointers[0],
                main.pointers[1],
                program.headers.len() as c_int,
                header_texts.pointers.as_ptr(),
                header_names.pointers.as_ptr(),
            );
            if status != 0 {
                return Err(failure(format!("nvrtcCreateProgram gave status {status}")));
            }
            let count = options.pointers.len() as c_int;
            let result = match (nvrtc.nvrtcCompileProgram)(handle, count, options.pointers.as_ptr())
            {
                0 => Ok(fetch(handle, get_size, get)),
                _ => {
                    let log = fetch(handle, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);
                    let log = String::from_utf8_lossy(&log);
                    Err(failure(log.trim_end_matches(['\0', '\n']).to_owned()))
                }
            };
            (nvrtc.nvrtcDestroyProgram)(&mut handle);
            result
        }
    }
}

type GetSize = unsafe extern "C" fn(Handle, *mut usize) -> c_int;
type Get = unsafe extern "C" fn(Handle, *mut u8) -> c_int;

/// Copies an output out of a program.
///
/// # Safety
/// `program` must be alive, and `get` must write no more bytes than `get_size` states.
unsafe fn fetch(program: Handle, get_size: GetSize, get: Get) -> Vec<u8> {
    let mut size = 0;
    // SAFETY: the program is alive, and `size` is writable.
    unsafe { get_size(program, &mut size) };
    let mut bytes = vec![0; size];
    if size > 0 {
        // SAFETY: `bytes` has the stated size.
        unsafe { get(program, bytes.as_mut_ptr()) };
    }
    bytes
}

/// A C array of C strings.
struct CStrings {
    pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl CStrings {
    fn new(texts: &mut dyn Iterator<Item = &str>) -> Option<Self> {
        let owners: Vec<CString> =
            texts.map(|text| CString::new(text).ok()).collect::<Option<_>>()?;
        Some(Self { pointers: owners.iter().map(|text| text.as_ptr()).collect(), _owners: owners })
    }
}
