//! `libcurand.so.10`: cuRAND's host API over Upsweep. `docs/migration.md` lists the differences.
//!
//! # Safety
//! Every exported function takes the arrays and streams that cuRAND's does, or null pointers.

mod counter;
mod distribution;
mod generate;
mod generator;
mod leftover;
mod setup;
mod status;
mod tables;
