/// The result of an Upsweep call.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed.
///
/// Arguments are checked, and memory is found, before anything is written. So after any error but
/// [`Error::InvalidData`], [`Error::Driver`] and [`Error::Panicked`], the data is unchanged and the stream is still usable.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device cannot be used.
    #[error("{reason}")]
    #[non_exhaustive]
    Unavailable {
        /// Why, and what to install.
        reason: String,
    },
    /// An argument has a value that the call does not take.
    #[error("{argument} {problem}")]
    #[non_exhaustive]
    InvalidArgument {
        /// The argument's name.
        argument: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// An array has the wrong length.
    #[error("{argument} has length {actual}, but must have length {expected}")]
    #[non_exhaustive]
    LengthMismatch {
        /// The argument's name.
        argument: &'static str,
        /// The length that it must have.
        expected: usize,
        /// The length that it has.
        actual: usize,
    },
    /// An array's items break the call's rules, and its outputs hold unspecified items. A GPU finds
    /// that out as it works, so unless the call waits, the stream's next wait reports it.
    #[error(
        "{problem}{}",
        index.map(|index| format!(": number {index}, counting from 0")).unwrap_or_default()
    )]
    #[non_exhaustive]
    InvalidData {
        /// What is wrong.
        problem: &'static str,
        /// Which one it is, of a batch of tridiagonal systems.
        index: Option<usize>,
    },
    /// A range does not lie within its array.
    #[error("the range {start}..{end} does not lie within {len} items")]
    #[non_exhaustive]
    OutOfRange {
        /// The range's first index.
        start: usize,
        /// The index after its last.
        end: usize,
        /// The array's length.
        len: usize,
    },
    /// A buffer belongs to another device than the stream or graph.
    #[error("{argument} belongs to {owner}, but is used on {device}")]
    #[non_exhaustive]
    WrongDevice {
        /// The argument's name.
        argument: &'static str,
        /// The buffer's device.
        owner: String,
        /// The device that was to use it.
        device: String,
    },
    /// The memory is held by a guard, or by a call on another thread.
    #[error("{argument} is in use by a guard, or by a call on another thread")]
    #[non_exhaustive]
    InUse {
        /// The argument's name.
        argument: &'static str,
    },
    /// An allocation failed.
    #[error(
        "out of memory on {device}: could not allocate {bytes} bytes{}",
        limit.map(|limit| format!(" within the limit of {limit}")).unwrap_or_default()
    )]
    #[non_exhaustive]
    OutOfMemory {
        /// The device.
        device: String,
        /// The size asked for. For a call on host slices, that includes all their copies on the GPU.
        bytes: usize,
        /// The [memory limit](crate::Device::set_memory_limit), if that refused it.
        limit: Option<usize>,
    },
    /// The call has no meaning here, as a kernel has none on the CPU.
    #[error("{what} is not supported {place}")]
    #[non_exhaustive]
    Unsupported {
        /// What was asked for.
        what: &'static str,
        /// Where.
        place: &'static str,
    },
    /// The call needs the host, so a graph cannot hold it. Nothing was recorded, and a capture
    /// can go on.
    #[error("{what} cannot be part of a graph or its capture")]
    #[non_exhaustive]
    NotCapturable {
        /// What was asked for.
        what: String,
    },
    /// A dependency would close a cycle in a graph.
    #[error("node {after} cannot run after node {before}: that would make a cycle")]
    #[non_exhaustive]
    Cycle {
        /// The number of the node that was to run first.
        before: usize,
        /// The number of the node that it already waits for, or is.
        after: usize,
    },
    /// Two nodes of a graph could run at once, though one writes memory that the other uses.
    #[error("nodes {first} and {second} need a dependency: one writes what the other uses")]
    #[non_exhaustive]
    Race {
        /// The lower of the nodes' numbers.
        first: usize,
        /// The higher.
        second: usize,
    },
    /// A host function that was queued earlier panicked. The work behind it has gone on.
    #[error("a host function panicked: {message}")]
    #[non_exhaustive]
    Panicked {
        /// The panic's message.
        message: String,
    },
    /// A kernel did not compile, load or link.
    #[error("{name} did not compile: {log}")]
    #[non_exhaustive]
    Compile {
        /// The kernel's file name.
        name: String,
        /// The compiler's messages.
        log: String,
    },
    /// The CUDA driver reported a failure, perhaps of work queued earlier.
    #[error("{message}")]
    #[non_exhaustive]
    Driver {
        /// The driver's `CUresult`.
        code: i32,
        /// The call that failed, and the driver's words for the code.
        message: String,
    },
}

impl Error {
    pub(crate) fn invalid(argument: &'static str, problem: impl Into<String>) -> Self {
        Self::InvalidArgument { argument, problem: problem.into() }
    }

    pub(crate) fn out_of_host_memory(bytes: usize) -> Self {
        Self::OutOfMemory { device: "cpu".to_owned(), bytes, limit: None }
    }

    /// Makes a refused allocation tell what its whole call needs.
    pub(crate) fn needing(mut self, whole: impl FnOnce(usize) -> usize) -> Self {
        if let Self::OutOfMemory { bytes, .. } = &mut self {
            *bytes = whole(*bytes);
        }
        self
    }

    pub(crate) fn not_on_cpu(what: &'static str) -> Self {
        Self::Unsupported { what, place: "on the CPU" }
    }

    pub(crate) fn not_capturable(what: impl Into<String>) -> Self {
        Self::NotCapturable { what: what.into() }
    }
}

/// Something that can be wrong with an array's items. Each is a constant beside the algorithm that
/// finds it, and a kernel reports one through `Gpu::status`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fault {
    problem: &'static str,
    is_numbered: bool,
}

impl Fault {
    pub const fn new(problem: &'static str) -> Self {
        Self { problem, is_numbered: false }
    }

    /// One whose report says which of a batch has it.
    pub const fn numbered(problem: &'static str) -> Self {
        Self { problem, is_numbered: true }
    }

    /// The error, which names `index` if the fault is numbered.
    pub fn at(self, index: usize) -> Error {
        Error::InvalidData { problem: self.problem, index: self.is_numbered.then_some(index) }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::InvalidData { problem: fault.problem, index: None }
    }
}

impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        use std::io::ErrorKind;
        let kind = match error {
            Error::OutOfMemory { .. } => ErrorKind::OutOfMemory,
            Error::InvalidArgument { .. } => ErrorKind::InvalidInput,
            Error::InvalidData { .. } => ErrorKind::InvalidData,
            _ => ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}

#[doc(hidden)]
impl From<upsweep_cuda::Error> for Error {
    fn from(error: upsweep_cuda::Error) -> Self {
        use upsweep_cuda::Error as Cuda;
        match error {
            Cuda::Unavailable(reason) => Self::Unavailable { reason },
            Cuda::InHostFunction => {
                Self::Unsupported { what: "using a GPU", place: "in a host function" }
            }
            Cuda::Compile { name, log } => Self::Compile { name, log },
            Cuda::Driver { code, .. } => Self::Driver { code, message: error.to_string() },
        }
    }
}

impl From<upsweep_expr::Error> for Error {
    fn from(error: upsweep_expr::Error) -> Self {
        Self::invalid(error.operation, error.problem)
    }
}

#[inline]
pub(crate) fn check_length(argument: &'static str, actual: usize, expected: usize) -> Result<()> {
    if actual == expected {
        Ok(())
    } else {
        Err(Error::LengthMismatch { argument, expected, actual })
    }
}
