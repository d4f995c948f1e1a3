//! The algorithms. Each function checks its pointers, and calls `upsweep::dynamic`.

mod operator;

mod bzip2;
mod bzip2_reader;
mod compact;
mod distributions;
mod hash;
mod list;
mod map;
mod permute;
mod random;
mod reduce;
mod runs;
mod scan;
mod search;
mod sort;
mod sparse;
mod split;
mod text;
mod tridiagonal;
