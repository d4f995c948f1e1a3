//! `libcudpp`: CUDPP 2.3's interface over Upsweep. `include/` documents each function, and
//! `docs/migration.md` lists the differences from the original.
//!
//! # Safety
//! Every exported function takes the arrays that its declaration describes, or null pointers.

mod compact;
mod hash;
mod instance;
mod list;
mod matrix;
mod multisplit;
mod plan;
mod rand;
mod scan;
mod sort;
mod sparse;
mod status;
mod stream;
mod strings;
mod text;
mod tridiagonal;
mod types;
