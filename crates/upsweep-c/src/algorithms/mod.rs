//! The algorithms. Each function checks its pointers, and calls `upsweep::dynamic`.

mod operator;
mod reduction;

mod axis;
mod bzip2;
mod bzip2_reader;
mod choice;
mod columns;
mod compact;
mod distributions;
mod float_histogram;
mod group;
mod hash;
mod list;
mod map;
mod merge;
mod permute;
mod random;
mod reduce;
mod runs;
mod scan;
mod search;
mod select;
mod sort;
mod sparse;
mod split;
mod text;
mod tridiagonal;
