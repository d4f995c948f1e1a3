//! The subcommands, and the arguments that several of them take.

pub mod compact;
pub mod demo;
pub mod devices;
pub mod random;
pub mod reduce;
pub mod scan;
pub mod sort;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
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

    /// Reads the input, and a flag for each of its items.
    fn read_flagged(&self, flags: &Path) -> Result<(Array, Array)> {
        ensure!(
            !(files::is_standard(&self.path) && files::is_standard(flags)),
            "items and flags cannot both come from standard input"
        );
        let (items, flags) = (self.read()?, files::read_flags(flags)?);
        let (item_count, flag_count) = (items.len(), flags.len());
        ensure!(item_count == flag_count, "there are {item_count} items but {flag_count} flags");
        let (item_shape, flag_shape) = (items.shape(), flags.shape());
        ensure!(
            item_shape == flag_shape,
            "the items have shape {item_shape:?} but the flags {flag_shape:?}"
        );
        Ok((items, flags))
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
