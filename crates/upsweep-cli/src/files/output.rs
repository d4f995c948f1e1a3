//! Outputs that appear whole or not at all: each file is written beside its destination, and
//! renamed over it once every output is complete.

use std::fmt;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::os::fd::RawFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use tempfile::{NamedTempFile, TempPath};

use super::destination::{Destination, folder_of, inherited};
use super::{Format, Name, Report, binary, hidden, is_standard, packing, print, progress};
use crate::data::Array;

/// Takes the next part of an array.
pub type WritePart<'a> = &'a mut dyn FnMut(&Array) -> Result<()>;

pub struct Output {
    name: String,
    meaning: Name,
    sink: Sink,
    /// Shown until the writing starts.
    waiting: Option<ProgressBar>,
}

/// An error that came while an output was being written, but is not the output's.
#[derive(Debug)]
pub(super) struct NotOfWriting(pub anyhow::Error);

impl fmt::Display for NotOfWriting {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:#}", self.0)
    }
}

impl std::error::Error for NotOfWriting {}

/// An output that is complete, and waits for [`publish`] unless it was written directly.
pub struct Filled(Option<Staged>);

enum Sink {
    /// Standard output or another descriptor, written from where the caller left it.
    Inherited(RawFd, File),
    /// A pipe or a device, which cannot be replaced.
    Special(File),
    Staged(Staged),
}

struct Staged {
    file: NamedTempFile,
    destination: PathBuf,
    replaces: bool,
}

impl Output {
    /// Opens `path`, or standard output. Call it before the work, so that a bad path fails early.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| !is_standard(path)) else {
            let sink = Sink::inherited(libc::STDOUT_FILENO)?;
            return Ok(Self {
                name: "standard output".into(),
                meaning: Name::PLAIN,
                sink,
                waiting: None,
            });
        };
        let (name, meaning) = (path.display().to_string(), Name::of(path));
        let sink = meaning.require_known().and_then(|()| Sink::open(path));
        Ok(Self {
            sink: sink.with_context(|| format!("cannot write {name}"))?,
            name,
            meaning,
            waiting: None,
        })
    }

    /// Opens a file of any bytes.
    pub fn open_bytes(
        path: &Path,
        replaces: bool,
        permissions: Option<Permissions>,
    ) -> Result<Self> {
        if is_standard(path) {
            return Self::open(None);
        }
        let name = path.display().to_string();
        let mut sink = Sink::open(path).with_context(|| format!("cannot write {name}"))?;
        if let Sink::Staged(staged) = &mut sink {
            ensure!(replaces || !staged.destination.exists(), "{name} exists; --force replaces it");
            staged.replaces = replaces;
            permissions.map(|wanted| staged.file.as_file().set_permissions(wanted)).transpose()?;
        }
        Ok(Self { name, meaning: Name::PLAIN, sink, waiting: None })
    }

    pub fn format(&self) -> Format {
        self.meaning.format
    }

    /// Whether it can be taken back until it is published.
    fn is_file(&self) -> bool {
        matches!(self.sink, Sink::Staged(_))
    }

    pub fn is_terminal(&self) -> bool {
        matches!(&self.sink, Sink::Inherited(_, file) | Sink::Special(file) if file.is_terminal())
    }

    /// Shows on a terminal, until the result is ready, that the work goes on.
    pub fn with_spinner(self) -> Result<Self> {
        Ok(Self { waiting: Some(progress::spinner()?), ..self })
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        match (&self.sink, &other.sink) {
            (Sink::Inherited(one, _), Sink::Inherited(other, _)) => one == other,
            (Sink::Staged(one), Sink::Staged(other)) => one.destination == other.destination,
            _ => false,
        }
    }

    pub fn write(self, array: &Array) -> Result<()> {
        publish([self.fill(array)?])
    }

    pub fn fill(self, array: &Array) -> Result<Filled> {
        self.fill_in_parts(array, array.shape(), |write| write(array))
    }

    /// Writes an array that need not fit in memory, of the type of `like`. `make` passes its parts,
    /// in row-major order, to the function that it is given.
    pub fn fill_in_parts(
        self,
        like: &Array,
        shape: &[usize],
        make: impl FnOnce(WritePart) -> Result<()>,
    ) -> Result<Filled> {
        let (format, allowed) = (self.format(), self.meaning.require_plain());
        let is_terminal = self.is_terminal();
        let make = |write: WritePart| {
            let mut is_writing = false;
            let made = make(&mut |part| {
                is_terminal.then(progress::make_way);
                write(part).inspect_err(|_| is_writing = true)
            });
            made.map_err(|error| if is_writing { error } else { NotOfWriting(error).into() })
        };
        self.fill_with(|writer| {
            allowed?;
            if format == Format::Npy {
                binary::write_npy_header(like, shape, writer)?;
            }
            if matches!(format, Format::Npy | Format::Raw) {
                return make(&mut |part| binary::write_raw(part, writer));
            }
            ensure!(shape.len() <= 2, "text cannot hold the shape {shape:?}; write a .npy file");
            let (width, mut written) = (shape.get(1).copied().unwrap_or(1), 0);
            make(&mut |part| {
                print::print_items(part, (width, written), format, writer)?;
                written += part.len();
                Ok(())
            })
        })
    }

    pub fn fill_report(self, report: &Report) -> Result<Filled> {
        let format = self.format();
        self.fill_table(report.is_marked, |writer| report.print(format, writer))
    }

    /// A table that came with a byte order mark keeps it, because Excel tells the encoding by that.
    pub(super) fn fill_table(
        self,
        is_marked: bool,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Filled> {
        let (format, allowed) = (self.format(), self.meaning.require_plain());
        self.fill_text(|writer| {
            allowed?;
            if is_marked && matches!(format, Format::Csv | Format::Tsv) {
                writer.write_all("\u{feff}".as_bytes())?;
            }
            write(writer)
        })
    }

    /// Writes so many lines as they are.
    pub fn fill_lines<'a>(
        self,
        len: usize,
        line: impl Fn(usize) -> &'a [u8] + Sync,
    ) -> Result<Filled> {
        self.fill_text(|writer| print::print_lines(len, line, writer))
    }

    fn fill_text(self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Filled> {
        ensure!(
            !matches!(self.format(), Format::Npy | Format::Raw),
            "{} cannot hold lines or a table: its extension is for numbers",
            self.name
        );
        self.fill_with(write)
    }

    /// Writes any bytes, which `write` puts into the writer that it is given.
    pub fn fill_with(mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Filled> {
        self.waiting = None;
        match self.fill_sink(write) {
            Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => {}
            Err(error) if error.is::<NotOfWriting>() => return Err(error),
            result => result.with_context(|| format!("cannot write {}", self.name))?,
        }
        Ok(Filled(if let Sink::Staged(staged) = self.sink { Some(staged) } else { None }))
    }

    fn fill_sink(&mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let writer: &mut dyn Write = match &mut self.sink {
            Sink::Inherited(_, file) | Sink::Special(file) => file,
            Sink::Staged(staged) => staged.file.as_file_mut(),
        };
        packing::pack(self.meaning.packing, writer, write)?;
        if let Sink::Staged(staged) = &self.sink {
            // Some file systems report a full disk only now, and the rename must not overtake the
            // data in a crash.
            staged.file.as_file().sync_data()?;
        }
        Ok(())
    }
}

impl Sink {
    fn inherited(number: RawFd) -> Result<Self> {
        Ok(Self::Inherited(number, inherited(number)?))
    }

    fn open(path: &Path) -> Result<Self> {
        let destination = match Destination::of(path)? {
            Destination::Descriptor(number) => return Self::inherited(number),
            Destination::ForeignDescriptor(path) => {
                return Ok(Self::Special(File::options().append(true).open(path)?));
            }
            Destination::Path(path) => path,
        };
        // Opening also refuses a folder or a protected file, which a rename would not.
        let permissions = match File::options().write(true).open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error.into()),
            Ok(file) => match file.metadata()? {
                metadata if metadata.is_file() => Some(metadata.permissions()),
                _ => return Ok(Self::Special(file)),
            },
        };
        let file = hidden::create(folder_of(&destination))?;
        permissions.map(|kept| file.as_file().set_permissions(kept)).transpose()?;
        Ok(Self::Staged(Staged { file, destination, replaces: true }))
    }
}

/// Whether the reader has gone away, as `head` does once it has seen enough.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == ErrorKind::BrokenPipe
}

/// Fills two outputs, and publishes both. On failure, every file is left as it was.
pub fn write_both(
    (one, fill_one): (Output, impl FnOnce(Output) -> Result<Filled>),
    (other, array): (Output, &Array),
) -> Result<()> {
    // What has gone down a pipe cannot be taken back, so files come first.
    if other.is_file() && !one.is_file() {
        publish([other.fill(array)?, fill_one(one)?])
    } else {
        publish([fill_one(one)?, other.fill(array)?])
    }
}

pub fn publish(outputs: impl IntoIterator<Item = Filled>) -> Result<()> {
    let files = outputs.into_iter().filter_map(|Filled(staged)| staged).collect();
    let _whole = hidden::uninterrupted();
    rename_all(files)
}

/// Renames each file into place, and undoes the earlier renames if a later one fails.
fn rename_all(mut files: Vec<Staged>) -> Result<()> {
    let Some(Staged { file, destination, replaces }) = files.pop() else { return Ok(()) };
    let failure = || format!("cannot write {}", destination.display());
    let needs_undo = !files.is_empty() && destination.exists();
    let original = needs_undo.then(|| set_aside(&destination)).transpose().with_context(failure)?;
    let renamed =
        if replaces { file.persist(&destination) } else { file.persist_noclobber(&destination) };
    let renamed = renamed.map_err(|error| error.error).with_context(failure);
    let published = renamed
        .and_then(|_| rename_all(files).inspect_err(|_| drop(fs::remove_file(&destination))));
    if let (Err(_), Some(mut original)) = (&published, original) {
        original.disable_cleanup(true);
        fs::rename(&original, &destination).with_context(|| {
            format!("{}; its contents are in {}", failure(), original.display())
        })?;
    }
    published
}

/// Moves a file to a temporary name, under which it is deleted unless it is put back.
fn set_aside(path: &Path) -> io::Result<TempPath> {
    let aside = NamedTempFile::with_prefix_in(hidden::PREFIX, folder_of(path))?.into_temp_path();
    fs::rename(path, &aside)?;
    Ok(aside)
}
