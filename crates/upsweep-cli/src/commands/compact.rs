//! `upsweep compact`.

use std::path::PathBuf;

use anyhow::Result;
use upsweep::Stream;
use upsweep::dynamic::{self, AnyView, AnyViewMut};

use super::Input;
use crate::array::Array;
use crate::files::Output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A boolean or a number for each item, which stays unless that is false or zero
    #[arg(long, value_name = "FLAGS")]
    flags: PathBuf,
    /// A .npy, .bin or text file, which may be the input [default: standard output, as text]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let output = Output::open(arguments.output.as_deref())?;
    let (items, flags) = arguments.input.read_flagged(&arguments.flags)?;

    let flags = flags.items::<u8>();
    let mut kept = Array::zeros(items.dtype(), flags.iter().filter(|&&flag| flag != 0).count())?;
    let (flags, count) = (AnyView::new(flags), &mut [0u64]);
    dynamic::compact(
        stream,
        items.view(),
        flags,
        kept.view_mut(),
        AnyViewMut::new(count),
        Default::default(),
    )?;
    output.write(&kept)
}
