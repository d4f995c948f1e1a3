//! An input of any bytes, read once from start to end.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::output::NotOfWriting;
use super::{Contents, is_standard, progress};

const BUFFER_BYTES: usize = 1 << 20;

pub struct Source {
    pub name: String,
    pub(super) file: File,
    metadata: Metadata,
    is_standard: bool,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let (name, file) = match is_standard(path) {
            true => {
                ("standard input".into(), io::stdin().as_fd().try_clone_to_owned().map(File::from))
            }
            false => (path.display().to_string(), File::open(path)),
        };
        let file = file.with_context(|| name.clone())?;
        let metadata = file.metadata().with_context(|| name.clone())?;
        ensure!(!metadata.is_dir(), "{name} is a folder");
        Ok(Self { name, file, metadata, is_standard: is_standard(path) })
    }

    pub(super) fn contents(&self, may_be_packed: bool) -> io::Result<Contents<'_>> {
        // Standard input may stand past its start.
        let file = (self.metadata.is_file() && !self.is_standard).then_some(&self.file);
        Contents::of(&self.file, file, may_be_packed)
    }

    /// All that it holds, unpacked.
    pub(super) fn read_all(&self) -> Result<Vec<u8>> {
        self.contents(true).and_then(Contents::into_bytes).with_context(|| self.name.clone())
    }

    /// Unknown for a pipe or a device.
    pub fn len(&self) -> Option<u64> {
        self.metadata.is_file().then_some(self.metadata.len())
    }

    /// The same without opening it, or else 0.
    pub fn len_at(path: &Path) -> u64 {
        let path = if is_standard(path) { Path::new("/dev/stdin") } else { path };
        fs::metadata(path).ok().filter(Metadata::is_file).map_or(0, |metadata| metadata.len())
    }

    /// Those for a copy, so that what is private stays so.
    pub fn permissions(&self) -> Option<Permissions> {
        self.metadata.is_file().then(|| Permissions::from_mode(self.metadata.mode() & 0o777))
    }

    /// Whether an output would replace the input, under any name.
    pub(super) fn is_at(&self, output: &Path) -> bool {
        let identity = |metadata: &Metadata| (metadata.dev(), metadata.ino());
        let is_same =
            |other: Metadata| other.is_file() && identity(&other) == identity(&self.metadata);
        let output = if is_standard(output) { Path::new("/dev/stdout") } else { output };
        fs::metadata(output).is_ok_and(is_same)
    }

    pub fn protect_from(&self, output: &Path) -> Result<()> {
        ensure!(!self.is_at(output), "{} is the input, which is never replaced", output.display());
        Ok(())
    }

    /// A reader that shows its progress on a terminal, until it is dropped.
    pub fn reader(&self) -> Result<impl BufRead> {
        let bar = progress::of_bytes(self.len())?;
        Ok(BufReader::with_capacity(BUFFER_BYTES, bar.wrap_read(&self.file)))
    }

    /// Copies what `reader` makes of this input. Unlike `io::copy`, it says which side failed.
    pub fn copy(&self, mut reader: impl BufRead, writer: &mut dyn Write) -> Result<()> {
        loop {
            let part = reader.fill_buf().with_context(|| format!("cannot read {}", self.name));
            let part = part.map_err(NotOfWriting)?;
            let len = part.len();
            if len == 0 {
                return Ok(());
            }
            writer.write_all(part)?;
            reader.consume(len);
        }
    }
}
