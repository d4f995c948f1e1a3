//! `upsweep suffix-array`.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use upsweep::text::{self, MOST_BYTES};

use crate::choice::{Choice, Pace};
use crate::data::{Array, Dtype};
use crate::files::{Contents, Name, Output, Source};

#[derive(clap::Args)]
pub struct Arguments {
    /// Any file of less than 2 GiB, which is unpacked if its name ends in .gz or .bz2
    #[arg(value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// A .npy, .bin or text file [default: standard output, as text]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run(choice: &Choice, arguments: &Arguments) -> Result<()> {
    let source = Source::open(&arguments.input)?;
    let check = |len: u64| {
        ensure!(len <= MOST_BYTES as u64, "{} has more than {MOST_BYTES} bytes", source.name);
        Ok(())
    };
    check(source.len().unwrap_or(0))?;
    arguments.output.iter().try_for_each(|path| source.protect_from(path))?;
    let output = Output::open(arguments.output.as_deref())?;

    let is_packed = Name::of(&arguments.input).packing.is_some();
    let contents =
        Contents::of(source.reader()?, None, is_packed).with_context(|| source.name.clone())?;
    let (mut reader, mut bytes) = (contents.reader.take(MOST_BYTES as u64 + 1), Vec::new());
    reader.read_to_end(&mut bytes).with_context(|| source.name.clone())?;
    check(bytes.len() as u64)?;
    // NumPy's index type is signed; a position has the same bits either way.
    let mut suffixes = Array::zeros(Dtype::I64, bytes.len())?;
    let device = choice.device(bytes.len() as u64 > Pace::SortingSuffixes.head_start())?;
    text::suffix_array(&device.stream()?, &bytes, suffixes.items_mut::<u64>())?;
    // The reader's bar has shown the time go by, and must be gone before the output comes.
    drop(reader);
    output.write(&suffixes)
}
