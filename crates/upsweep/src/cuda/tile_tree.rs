//! The tile tree.
