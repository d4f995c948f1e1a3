//! What the CUDPP and cuRAND look-alikes share: both take bare pointers, whose memory decides where
//! a call runs, and both answer with a number.

mod arrays;
mod failure;
mod handles;
mod place;
mod queue;

pub use arrays::{Arrays, Input, Numbers, Output};
pub use failure::{Failure, Result, Statuses};
pub use handles::Handles;
pub use place::{Tied, current_gpu, gpu_of, is_ordinary};
pub use queue::{Queue, RawStream};
