//! The third layer: devices, streams and memory, and the one path by which every algorithm reaches a back end:
//! [`Stream::submit`].

mod allocate;
mod allocation;
pub(crate) mod any_view;
mod buffer;
#[cfg(feature = "cudarc")]
pub mod cudarc;
mod device;
mod event;
pub(crate) mod fill;
mod foreign;
pub mod graph;
mod guard;
mod hold;
mod host_call;
mod job;
#[cfg(doctest)]
mod misuse;
pub mod module;
mod named;
mod pitched;
pub mod properties;
mod stream;
mod submit;
#[cfg(test)]
mod tests;
mod transfer;
mod view;

pub use any_view::{AnyBuffer, AnyView, AnyViewMut};
pub use buffer::Buffer;
pub(crate) use device::Backend;
pub use device::Device;
pub use event::Event;
pub use foreign::Loan;
pub use guard::{ReadGuard, WriteGuard};
pub(crate) use job::{Job, Operand};
pub use pitched::Pitched;
pub use stream::Stream;
pub use view::{View, ViewMut};
