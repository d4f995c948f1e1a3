//! Arrays and columns in host memory, and the steps on them that several subcommands take.

mod array;
mod column;
mod dtype;
pub mod groups;
pub mod order;
pub mod parts;
mod strings;

pub use self::array::{Array, Kind};
pub use self::column::Column;
pub use self::dtype::Dtype;
pub(crate) use self::dtype::with_type;
pub use self::strings::Strings;
