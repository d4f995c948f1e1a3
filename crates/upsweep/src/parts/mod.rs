//! The fourth layer: what algorithms share above the runtime.

pub(crate) mod carry;
pub(crate) mod chunks;
pub(crate) mod custom;
pub mod expr;
pub(crate) mod function;
pub(crate) mod merge_path;
pub(crate) mod operator;
pub(crate) mod options;
pub(crate) mod program;
pub(crate) mod regions;
pub(crate) mod segmented;
pub(crate) mod segments;

pub use custom::Custom;
pub use function::Function;
pub use operator::{AnyOp, CustomOp, Operator};
pub use segments::Segments;
