//! The subcommands, and the arguments that several of them take.

pub mod compact;
pub mod compress;
pub mod demo;
pub mod devices;
mod input;
mod keys;
mod overflow;
pub mod quantile;
pub mod random;
pub mod reduce;
pub mod scan;
pub mod sort;
pub mod spmv;
pub mod suffix_array;
mod summary;
pub mod top;
pub mod unique;

use std::io::{self, Write};

use clap::ValueEnum;
use upsweep::Op;

/// Says something beside a result, which is whole whether or not this can be said.
fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "upsweep: warning: {message}");
}

fn warn_of_missing(count: usize) {
    if count > 0 {
        warn(&format!("left out {count} missing value{}", if count == 1 { "" } else { "s" }));
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Operator {
    Add,
    Mul,
    Min,
    Max,
    MinOrNan,
    MaxOrNan,
}

impl From<Operator> for Op {
    fn from(operator: Operator) -> Self {
        match operator {
            Operator::Add => Self::Add,
            Operator::Mul => Self::Mul,
            Operator::Min => Self::Min,
            Operator::Max => Self::Max,
            Operator::MinOrNan => Self::MinOrNan,
            Operator::MaxOrNan => Self::MaxOrNan,
        }
    }
}
