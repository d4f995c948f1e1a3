//! The subcommands, and the arguments that several of them take.

pub mod compact;
pub mod demo;
pub mod devices;
pub mod random;
pub mod reduce;
pub mod scan;
pub mod sort;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use upsweep::Op;

use crate::array::{Array, Dtype};
use crate::files;

#[derive(Args)]
struct Input {
    /// A .npy file, a raw .bin file, or text with one number a line; - is standard input
    #[arg(value_name = "IN")]
    path: PathBuf,
    /// The type of text or .bin input [default for text: i64 if all are integers, else f64]
    #[arg(long)]
    dtype: Option<Dtype>,
}

impl Input {
    fn read(&self) -> Result<Array> {
        files::read(&self.path, self.dtype, "--dtype")
    }

    fn read_rows(&self) -> Result<Array> {
        files::read_rows(&self.path, self.dtype, "--dtype")
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Operator {
    Add,
    Mul,
    Min,
    Max,
}

impl From<Operator> for Op {
    fn from(operator: Operator) -> Self {
        match operator {
            Operator::Add => Self::Add,
            Operator::Mul => Self::Mul,
            Operator::Min => Self::Min,
            Operator::Max => Self::Max,
        }
    }
}
