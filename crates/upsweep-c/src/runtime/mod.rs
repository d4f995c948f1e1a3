//! Devices, streams, memory, graphs and the user's kernels.

pub(crate) mod buffer;
pub(crate) mod device;
mod event;
mod graph;
mod kernel;
mod module;
mod node;
mod properties;
pub(crate) mod stream;
mod transfer;
