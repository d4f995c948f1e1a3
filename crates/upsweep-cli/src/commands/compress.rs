//! `upsweep compress` and `upsweep decompress`.

use std::io::{BufRead, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use upsweep::Device;
use upsweep::text::bzip2::{Decoder, Encoder};

use super::warn;
use crate::choice::{Choice, Pace};
use crate::files::{self, Format, Name, Output, Source, publish};

/// Each extension of a compressed file, and that of the file that it holds.
const EXTENSIONS: [(&str, &str); 4] = [("bz2", ""), ("bz", ""), ("tbz2", "tar"), ("tbz", "tar")];

const MOST_PEEKED_BYTES: u64 = 128 << 20;

fn inner_extension(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    EXTENSIONS.iter().find(|(outer, _)| extension.eq_ignore_ascii_case(outer)).map(|it| it.1)
}

#[derive(clap::Args)]
pub struct Files {
    /// Any file, which is kept; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// - is standard output [default: FILE with .bz2 added or taken off, and - for -]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(short, long)]
    force: bool,
}

#[derive(clap::Args)]
pub struct Compress {
    #[command(flatten)]
    pub files: Files,
    /// Do what `upsweep decompress` does, as `tar -I` expects
    #[arg(short, long)]
    pub decompress: bool,
    /// The size of a block, in 100,000 bytes; larger ones compress better
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..=9))]
    level: u32,
}

impl Files {
    fn output_path(&self, by_default: impl FnOnce(&Path) -> Result<PathBuf>) -> Result<PathBuf> {
        match &self.output {
            Some(path) => Ok(path.clone()),
            None if files::is_standard(&self.input) => Ok(self.input.clone()),
            None => by_default(&self.input),
        }
    }

    fn open_output(&self, source: &Source, path: &Path) -> Result<Output> {
        source.protect_from(path)?;
        Output::open_bytes(path, self.force, source.permissions())
    }
}

pub fn compress(choice: &Choice, Compress { files, level, .. }: &Compress) -> Result<()> {
    let source = Source::open(&files.input)?;
    let path = files
        .output_path(|input| Ok([input.as_os_str(), ".bz2".as_ref()].join("".as_ref()).into()))?;
    let name = Name::of(&path);
    ensure!(
        inner_extension(&path).is_some()
            || name.packing.is_none() && matches!(name.format, Format::Text | Format::Raw),
        "{} is named as another format, but compress writes .bz2",
        path.display()
    );
    let output = files.open_output(&source, &path)?;
    ensure!(
        !output.is_terminal(),
        "compressed bytes are not written to a terminal; give -o, or a pipe"
    );
    // Only reading tells how long a pipe is.
    let (mut reader, mut start) = (source.reader()?, Vec::new());
    let head_start = Pace::Compressing.head_start().min(MOST_PEEKED_BYTES);
    if source.len().is_none() {
        let peeked = (&mut reader).take(head_start).read_to_end(&mut start);
        peeked.with_context(|| format!("cannot read {}", source.name))?;
    }
    let device = choice.device(source.len().unwrap_or(start.len() as u64) >= head_start)?;
    let filled = output.fill_with(|writer| {
        let mut encoder = Encoder::new(&device, writer, *level)?;
        source.copy(Cursor::new(start).chain(reader), &mut encoder)?;
        encoder.finish()?;
        Ok(())
    })?;
    publish([filled])
}

pub fn decompress(files: &Files) -> Result<()> {
    let source = Source::open(&files.input)?;
    let mut reader = source.reader()?;
    let start = reader.fill_buf().with_context(|| source.name.clone())?;
    let is_bz2 = !start.is_empty() && start.iter().zip(b"BZh").all(|(own, magic)| own == magic);
    ensure!(is_bz2, "{} is not a .bz2 file", source.name);

    let path = files.output_path(|input| {
        let inner = inner_extension(input);
        let inner =
            inner.with_context(|| format!("{} does not end in .bz2; give -o", source.name))?;
        Ok(input.with_extension(inner))
    })?;
    let (output, mut decoder) =
        (files.open_output(&source, &path)?, Decoder::new(&Device::cpu(), reader));
    publish([output.fill_with(|writer| source.copy(&mut decoder, writer))?])?;
    if let ignored @ 1.. = decoder.ignored_bytes() {
        let (name, plural) = (&source.name, if ignored == 1 { "" } else { "s" });
        warn(&format!("{name}: ignored {ignored} byte{plural} after the last stream"));
    }
    Ok(())
}
