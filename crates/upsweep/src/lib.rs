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

// Each layer imports only from those before it, and none through this file. `cargo xtask lint`
// checks both.
mod base;

mod backend;

mod runtime;

mod parts;

mod primitives;

mod composed;

pub mod dynamic;

#[doc(hidden)]
pub mod kernels;

#[cfg(test)]
mod testing;

pub use backend::cuda::ScratchAllocator;
pub use base::{Element, ElementType, Error, Flag, Index, Integer, Number, Op, Result, WidensTo};
pub use bytemuck::Pod;
#[cfg(feature = "text")]
pub use composed::text;
pub use composed::{columns, group, hash, random, runs, sparse, tridiagonal, unique};
pub use half::{bf16, f16};
pub use parts::{Custom, CustomOp, Operator, Segments, expr};
pub use primitives::carry::Carry;
pub use primitives::reduction::Reduction;
pub use primitives::{axis, merge, select};
pub use primitives::{
    compact, extrema, histogram, list, map, permute, reduce, scan, search, sort, split,
};
#[cfg(feature = "cudarc")]
pub use runtime::cudarc;
pub use runtime::{
    Buffer, Device, Event, Loan, Pitched, ReadGuard, Stream, View, ViewMut, WriteGuard, graph,
    module, properties,
};
