/// The result of a driver or compiler call.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure of the driver or the compiler.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// CUDA cannot be used here. The text says why, and what to install.
    #[error("{0}")]
    Unavailable(String),
    /// A driver call failed.
    #[error("{call} failed: {description} (CUDA error {code})")]
    Driver {
        /// The driver function.
        call: &'static str,
        /// Its `CUresult`.
        code: i32,
        /// The driver's words for the code.
        description: String,
    },
    /// A host function called CUDA, which would deadlock.
    #[error("a host function cannot use a GPU")]
    InHostFunction,
    /// NVRTC, or the driver's compiler or linker, refused a program.
    #[error("{name} did not compile: {log}")]
    Compile {
        /// The program's file name.
        name: String,
        /// The compiler's messages.
        log: String,
    },
}

const OUT_OF_MEMORY: i32 = 2;
const NOT_FOUND: i32 = 500;

impl Error {
    /// The `CUresult`, if the driver gave this error.
    pub fn code(&self) -> Option<i32> {
        match self {
            Self::Driver { code, .. } => Some(*code),
            _ => None,
        }
    }

    /// Whether a module lacks the name that was looked up.
    pub fn is_not_found(&self) -> bool {
        self.code() == Some(NOT_FOUND)
    }

    /// Whether the driver ran out of memory.
    pub fn is_out_of_memory(&self) -> bool {
        self.code() == Some(OUT_OF_MEMORY)
    }
}
