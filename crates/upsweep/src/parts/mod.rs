//! The fourth layer: what algorithms share above the runtime.

pub(crate) mod custom;
pub(crate) mod merge_path;
mod operator;
pub(crate) mod options;
pub(crate) mod segmented;
pub(crate) mod segments;

pub use custom::Custom;
pub use operator::{CustomOp, Operator};
pub use segments::Segments;
