//! Parallel primitives for NVIDIA GPUs and multi-core CPUs: one API, and the same bits on both.
//!
//! ```
//! use upsweep::sort::Order;
//! use upsweep::{Device, Op, reduce, scan, sort};
//!
//! let stream = Device::best().stream()?;
//!
//! // Host memory works on every device.
//! let mut prices = vec![3.5f32, 1.0, 2.25];
//! sort::keys(&stream, &mut prices, Order::Ascending)?;
//! assert_eq!(prices, [1.0, 2.25, 3.5]);
//!
//! // A buffer stays on the device. On a GPU, calls on buffers only queue their work.
//! let mut counts = stream.upload(&[3u32, 1, 4, 1, 5])?;
//! scan::inclusive_in_place(&stream, counts.slice_mut(..3)?, Op::Add)?;
//! assert_eq!(reduce::all(&stream, &counts, Op::Max)?, 8);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Building needs no CUDA. Running on a GPU needs the NVIDIA driver and NVRTC: see [`Device::cuda`].

pub mod compact;
pub mod extrema;
pub mod hash;
pub mod histogram;
pub mod list;
pub mod map;
pub mod permute;
pub mod random;
pub mod reduce;
pub mod runs;
pub mod scan;
pub mod search;
pub mod sort;
pub mod sparse;
pub mod split;
#[cfg(feature = "text")]
pub mod text;
pub mod tridiagonal;

#[doc(hidden)]
pub mod kernels;

mod cpu;
mod cuda;
mod custom;
mod element;
mod error;
mod op;
mod options;
mod runtime;
mod seed;
mod segmented;
mod segments;
#[cfg(test)]
mod testing;

pub use custom::Custom;
pub use element::{Element, ElementType, Flag, Index, Integer, Number, WidensTo};
pub use error::{Error, Result};
pub use half::{bf16, f16};
pub use op::{CustomOp, Op, Operator};
#[cfg(feature = "cudarc")]
pub use runtime::cudarc;
pub use runtime::{
    Buffer, Device, Event, Loan, Pitched, ReadGuard, Stream, View, ViewMut, WriteGuard, graph,
    module, properties,
};
pub use segments::Segments;
